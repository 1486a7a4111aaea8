require("./suite.cjs")(globalThis.test.concurrent, require("tracelore").useStandIn);
