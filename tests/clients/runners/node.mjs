import { test } from "node:test";
import { useStandIn } from "tracelore";
import suite from "./suite.cjs";

suite(test, useStandIn);
