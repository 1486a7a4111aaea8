import { useStandIn } from "tracelore";
import { test } from "vitest";
import suite from "./suite.cjs";

suite(test.concurrent, useStandIn);
