import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["web/**"], languageOptions: { globals: globals.nodeBuiltin } },
  {
    files: ["web/**/*.js", "tests/clients/pages/*.js"],
    languageOptions: { globals: { ...globals.browser, htmPreact: "readonly", uPlot: "readonly", dagre: "readonly" } },
  },
  { files: ["**/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["**/recorders/apps/*.js"], languageOptions: { sourceType: "commonjs" } },
];
