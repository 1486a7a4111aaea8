// Mappings, each with requests that meet or just miss it: [target, body, headers, method].
export const FILES = {
  "__files/plain.txt": "from a file",
  "__files/user-7.json": '{"asked": "{{request.query.q}}"}',
  "mappings/deep/commented.json": '// Why\n{"request": {"url": "/commented"}, /* and how */ "response": {"body": "yes"}}',
  "mappings/last.json": JSON.stringify({ priority: 10, request: { method: "ANY", urlPattern: ".*" }, response: { status: 404, body: "none" } }),
};

const ORDER = JSON.stringify({ id: 7, name: "Ann Lee", price: 1.5, tags: ["a", "b"], address: { city: "Oslo" }, items: [{ n: 1 }, { n: 2 }] });
const SOAP = '<s:Envelope xmlns:s="urn:s" xmlns:m="urn:m"><s:Body><m:order id="7"><m:item>a</m:item><m:item>b</m:item></m:order></s:Body></s:Envelope>';
const XML = '<order id="7"><item>a</item><item>b</item></order>';
const MULTIPART = { "Content-Type": "multipart/form-data; boundary=b" };
const parts = (...pairs) => pairs.map(([name, text]) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${text}\r\n`).join("") + "--b--\r\n";

// A pattern for the body, and bodies.
const BODIES = [
  [{ matchesXPath: "/order/item" }, XML, "<order/>", "text"],
  [{ matchesXPath: "/order[count(item) = 2]" }, XML, "<order><item/></order>"],
  [{ matchesXPath: { expression: "//item/text()", equalTo: "b" } }, XML, "<item>c</item>"],
  [{ matchesXPath: { expression: "/order/@id", matches: "\\d" } }, XML, '<order id="x"/>'],
  [{ matchesXPath: { expression: "//item", equalToXml: "<item>a</item>" } }, XML, "<item>c</item>"],
  [{ matchesXPath: { expression: "//gone", absent: true } }, XML, "<gone/>"],
  [{ matchesXPath: "//x:order[@id='7']", xPathNamespaces: { x: "urn:m" } }, SOAP, SOAP.replace("urn:m", "urn:other")],
  [{ matchesXPath: "//*[local-name()='item']" }, SOAP, "<a/>"],
  [{ matchesXPath: "/Envelope/Body/order" }, SOAP, XML],
  [{ equalToXml: '<order id="${xmlunit.isNumber}"><item>${xmlunit.ignore}</item><item>b</item></order>', enablePlaceholders: true }, XML, XML.replace("7", "x")],
  [{ matchesJsonSchema: { type: "object", required: ["id"], properties: { id: { type: "integer", minimum: 1 }, tags: { items: { $ref: "#/$defs/tag" } } }, $defs: { tag: { enum: ["a", "b"] } } } }, ORDER, "{}", '{"id": 0}', '{"id": 1, "tags": ["c"]}', "text"],
  [{ matchesJsonSchema: JSON.stringify({ oneOf: [{ type: "array" }, { maxItems: 1 }] }), schemaVersion: "V7" }, "[1]", "[1, 2]"],
  [{ matchesJsonSchema: { properties: { id: {} }, additionalProperties: false } }, '{"id": 1}', ORDER],
  [{ matchesJsonPath: { expression: "$.price", equalTo: "1.5" } }, '{"price": 1.50}', '{"price": 1.51}'],
  [{ matchesJsonPath: { expression: "$.at", after: "2024-01-01T00:00:00Z" } }, '{"at": "2024-01-01T02:00:00+01:00"}', '{"at": "2024-01-01T00:30:00+01:00"}'],
  [{ before: "now +3 days" }, "2020-01-01T00:00:00Z", "2099-01-01T00:00:00Z", "soon"],
  [{ equalToDateTime: "2024-03-01T00:00:00", actualFormat: "dd/MM/yyyy" }, "01/03/2024", "03/01/2024"],
  [{ equalToDateTime: "2024-03-01T00:00:00Z", truncateActual: "first day of month" }, "2024-03-17T10:00:00Z", "2024-04-17T10:00:00Z"],
  [{ after: "2024-01-01T00:00:00Z", actualFormat: "unix" }, "1800000000", "1600000000"],
  [{ equalToJson: { id: "#{json-unit.any-number}" }, ignoreExtraElements: true }, ORDER, '{"id": "7"}'],
  [{ matches: "(?<first>\\p{Alpha}+)-[a-c[x-z]]+\\Q.*\\E" }, "ab-axz.*", "a1-axz.*", "ab-amz.*", "ab-axz"],
];

// Each is asked with ORDER, or with the body beside it.
const TEMPLATES = [
  "{{request.method}} {{request.url}} {{request.path}} {{request.path.[1]}} {{request.pathSegments.[0]}} {{request.scheme}}",
  "{{request.query.q}} {{request.query.q.[1]}} {{request.query.q.last}} [{{request.query.none}}] {{request.headers.X-Name}} {{request.headers.[x-name]}} {{request.cookies.c}}",
  "{{{request.body}}}",
  "{{jsonPath request.body '$.name'}} {{jsonPath request.body '$.price'}} {{jsonPath request.body '$.none' default='-'}} [{{jsonPath request.body '$.none'}}]",
  '{"a": {{jsonPath request.body "$.address"}}, "t": {{jsonPath request.body "$.tags"}} }',
  "[{{#each (jsonPath request.body '$.items') as |item|}}{{item.n}}{{#unless @last}},{{/unless}}{{/each}}]",
  "{{#each request.query.q}}{{@index}}={{this}};{{/each}} {{size request.query.q}}",
  "{{#if request.query.none}}a{{else if request.query.q}}b{{else}}c{{/if}} {{#eq request.query.q 'x'}}same{{else}}other{{/eq}} {{#eq request.query.q.[0] 'x'}}first{{/eq}} {{#eq request.headers.X-Name '<n>'}}one{{/eq}} {{#eq request.path.[0] 'template'}}path{{/eq}}",
  "{{#assign 'who'}}{{upper (jsonPath request.body '$.name')}}{{/assign}}{{who}} {{lower who}} {{capitalize 'ab cd'}} {{replace 'a-b' '-' '+'}}",
  "{{parseJson request.body 'order'}}{{order.address.city}} {{#with order.address}}{{city}}{{/with}} {{lookup order.tags 1}}",
  "{{math 1 '+' 2}} {{math (jsonPath request.body '$.id') '*' 3}} {{math 7 '%' 4}} {{#each (range 1 3)}}{{this}}{{/each}}",
  "{{base64 'a b'}} {{base64 'YSBi' decode=true}} {{urlEncode 'a b&c'}} {{#trim}}  x  {{/trim}}",
  "{{regexExtract request.body '[A-Z]\\w+'}} {{regexExtract request.body '(\\w+) (\\w+)' 'name'}}{{name.1}}",
  "{{#contains 'abcd' 'bc'}}in{{/contains}} {{#if (matches '12' '\\d+')}}digits{{/if}} {{#gt 3 2}}more{{/gt}}",
  "{{date (parseDate '2024-01-31T10:20:30Z') offset='1 months' format='yyyy-MM-dd HH:mm'}} {{date (parseDate '2024-01-31T10:20:30Z') format='unix'}} {{date (parseDate '2024-01-31T10:20:30Z')}}",
  "{{now format='yyyy'}} {{size (randomValue length=9 type='NUMERIC')}} {{size (randomValue type='UUID')}} {{randomInt lower=4 upper=5}} {{pickRandom 'a' 'a'}}",
  "a {{! a comment }} {{~parameters.unit~}} b \\{{kept}}",
  "{{val request.query.none or='unset'}} {{arrayJoin '-' (array 1 2)}}",
  ["{{xPath request.body '/order/@id'}} {{#each (xPath request.body '//item/text()') as |it|}}{{it}}{{/each}}", XML],
  ["{{soapXPath request.body '/order/item[2]/text()'}}", SOAP],
  ["{{formData request.body 'form' urlDecode=true}}{{form.a}} {{form.b.1}}", "a=x%20y&b=1&b=2"],
];

const templated = (response) => ({ transformers: ["response-template"], transformerParameters: { unit: "kg" }, ...response });
const one = (request, response, ...requests) => ({ mappings: [{ request, response }], requests });
const step = (from, to, status) => ({ scenarioName: "s", requiredScenarioState: from, newScenarioState: to, request: { method: "GET", url: "/retry" }, response: { status, body: from } });

export const cases = (upstream) => [
  ...BODIES.map(([pattern, ...bodies], i) => one({ url: `/body/${i}`, bodyPatterns: [pattern] }, { body: "met" }, ...bodies.map((body) => [`/body/${i}`, body]))),
  ...TEMPLATES.map((it) => [it].flat()).map(([body, sent = ORDER], i) =>
    one({ urlPath: `/template/${i}` }, templated({ body }), [`/template/${i}?q=x&q=y`, sent, { "X-Name": "<n>", Cookie: "c=1" }])),
  one({ urlPathTemplate: "/users/{id}" }, templated({ bodyFileName: "user-{{request.path.id}}.json", headers: { "X-Shown": "{{request.path.id}}" } }), ["/users/7?q=z"]),
  one({ url: "/json" }, templated({ jsonBody: { name: "{{jsonPath request.body '$.name'}}" } }), ["/json", ORDER]),
  one({ method: "GET", url: "/literal" }, { body: "{{request.url}}" }, ["/literal"]),
  one({ method: "GET", url: "/file" }, { bodyFileName: "plain.txt" }, ["/file"], ["/commented"]),
  one({ url: "/parts", multipartPatterns: [{ headers: { "Content-Disposition": { contains: 'name="a"' } }, bodyPatterns: [{ equalTo: "1" }] }] }, { body: "met" },
    ["/parts", parts(["b", "2"], ["a", "1"]), MULTIPART], ["/parts", parts(["b", "1"], ["a", "2"]), MULTIPART], ["/parts", "1"]),
  one({ url: "/all-parts", multipartPatterns: [{ matchingType: "ALL", bodyPatterns: [{ matches: "\\d" }] }] }, templated({ body: "{{request.parts.a.body}}" }),
    ["/all-parts", parts(["b", "2"], ["a", "1"]), MULTIPART], ["/all-parts", parts(["b", "x"], ["a", "1"]), MULTIPART]),
  one({ url: "/named-part", multipartPatterns: [{ name: "a", bodyPatterns: [{ equalTo: "1" }] }] }, { body: "met" },
    ["/named-part", parts(["a", "1"]), MULTIPART], ["/named-part", parts(["b", "1"]), MULTIPART]),
  one({ urlPath: "/zone", queryParameters: { at: { equalTo: "2024-01-01T00:00:00+01:00" } }, cookies: { s: { equalTo: "ab" } } }, { body: "met" },
    ["/zone?at=2024-01-01T00:00:00+01:00", undefined, { Cookie: 's="ab"' }], ["/zone?at=2024-01-01T00:00:00+02:00", undefined, { Cookie: "s=ab" }]),
  one({ urlPattern: "/other/.*" }, { proxyBaseUrl: `${upstream}/base`, proxyUrlPrefixToRemove: "/other", additionalProxyRequestHeaders: { "X-Added": "1" } }, ["/other/a?b=c", "sent"]),
  { mappings: [step("Started", "2", 429), step("2", "3", 503), step("3", undefined, 200)], requests: Array(4).fill(["/retry"]) },
  {
    mappings: [
      { priority: 7, request: { method: "GET", url: "/ranked/1" }, response: { body: "exact" } },
      { priority: 6, request: { method: "GET", urlPattern: "/ranked/\\d" }, response: { body: "pattern" } },
      { priority: 1, request: { method: "GET", url: "/ranked/2" }, response: { body: "first" } },
      ...["text/csv", "text/html"].map((type) => ({ request: { method: "GET", url: "/accept", headers: { Accept: { equalTo: type } } }, response: { body: type } })),
      ...["earlier", "later"].map((body) => ({ request: { method: "GET", url: "/twice" }, response: { body } })),
    ],
    requests: [["/ranked/1"], ["/ranked/2"], ["/twice"], ["/twice"], ...["text/html", "text/csv", "a/b"].map((Accept) => ["/accept", undefined, { Accept }])],
  },
];
