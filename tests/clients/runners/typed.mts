import { useStandIn, type StandIn } from "tracelore";

const withShop = useStandIn({ recordings: "recordings", args: ["--strict"] });
export const test: (context: { name: string }) => Promise<void> = withShop(
  (shop: StandIn, context) => shop.url.concat(context.name),
);
// @ts-expect-error: the options are known by name.
useStandIn({ folder: "recordings" });
