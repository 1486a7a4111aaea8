// A Vendure shop on in-memory SQLite, with a small catalogue. Usage: node vendure.js PORT
const { createHash } = require("node:crypto");
const { writeFileSync } = require("node:fs");
const vendure = require("@vendure/core");
const { populate } = require("@vendure/core/cli");

const digest = (text) => createHash("sha256").update(text).digest("hex");
const config = {
  apiOptions: { hostname: "127.0.0.1", port: Number(process.argv[2]) },
  authOptions: {
    tokenMethod: "bearer",
    requireVerification: false,
    // The default, bcrypt, needs a native build and is slow by design.
    passwordHashingStrategy: {
      hash: async (text) => digest(text),
      check: async (text, hash) => digest(text) === hash,
    },
  },
  dbConnectionOptions: { type: "sqljs", synchronize: true },
  orderOptions: { orderLineItemsLimit: 20 },
  paymentOptions: { paymentMethodHandlers: [vendure.dummyPaymentHandler] },
  logger: new vendure.DefaultLogger({ level: vendure.LogLevel.Error }),
};
const initialData = {
  defaultLanguage: "en",
  defaultZone: "Europe",
  countries: [
    { name: "Norway", code: "NO", zone: "Europe" },
    { name: "Portugal", code: "PT", zone: "Europe" },
  ],
  taxRates: [{ name: "Standard Tax", percentage: 20 }],
  shippingMethods: [
    { name: "Standard", price: 500 },
    { name: "Express", price: 1200 },
  ],
  paymentMethods: [
    {
      name: "Card",
      handler: {
        code: vendure.dummyPaymentHandler.code,
        arguments: [{ name: "automaticSettle", value: "true" }],
      },
    },
  ],
  collections: [],
};
const columns =
  "name,slug,description,assets,facets,optionGroups,optionValues,sku,price,taxCategory," +
  "stockOnHand,trackInventory,variantAssets,variantFacets";
// Only the sold-out product tracks its stock, so no order changes what another one sees.
const products = [
  ["Kettle", 34.5, false],
  ["Teapot", 21, false],
  ["Mug", 7.25, false],
  ["Tray", 12.9, false],
  ["Samovar", 180, true],
].map(
  ([name, price, tracked], index) =>
    `${name},${name.toLowerCase()},${name},,,,,SKU-${index + 1},${price},standard,0,${tracked},,`,
);

async function main() {
  writeFileSync("products.csv", [columns, ...products].join("\n"));
  const app = await populate(() => vendure.bootstrap(config), initialData, "products.csv");
  const ctx = await app.get(vendure.RequestContextService).create({ apiType: "admin" });
  await app.get(vendure.PromotionService).createPromotion(ctx, {
    enabled: true,
    couponCode: "WELCOME10",
    conditions: [],
    actions: [
      { code: "order_percentage_discount", arguments: [{ name: "discount", value: "10" }] },
    ],
    translations: [{ languageCode: "en", name: "Welcome" }],
  });
  writeFileSync("ready", "");
}

main();
