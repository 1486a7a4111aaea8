"""OpenAPI documents: alone, beside recordings, broken, and as `openapi` writes them."""

import copy
import json

from support import ProgramTest, call, har, send

SHOP = """openapi: 3.1.0
info: {title: Pets, version: "1"}
servers: [{url: "https://pets.test/{v}", variables: {v: {default: v1}}}]
paths:
  /pets:
    get:
      parameters:
        - {name: limit, in: query, schema: {type: integer, maximum: 50}}
        - {name: status, in: query, schema: {type: string}}
      responses:
        200:
          content:
            application/json:
              schema: {properties: {total: {type: integer}, pets: {type: array, items: &pet {$ref: "parts/pet.yaml"}}}}
    post:
      requestBody: &sent {required: true, content: {application/json: {schema: *pet}}}
      responses:
        201: &shown {content: {application/json: {schema: *pet}}}
        422: &error {$ref: "#/components/responses/Error"}
  /pets/{petId}:
    parameters: [{name: petId, in: path, required: true, schema: {type: integer}}]
    get: {responses: {200: *shown, 404: *error}}
    patch:
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses: {200: *shown}
    delete: {responses: {204: {description: Gone}}}
  /pets/{petId}/visits:
    get: {responses: {200: {content: {application/json: {schema: {type: array, items: &visit {$ref: "#/components/schemas/Visit"}}}}}}}
    post: {responses: {201: {content: {application/json: {schema: *visit}}}}}
components:
  schemas:
    Visit: {properties: {id: {type: string, format: uuid}, pet_id: {type: integer}, why: {type: string}}}
  responses:
    Error: {content: {application/json: {schema: {properties: {code: {type: integer}, detail: {type: string}}}}}}
"""  # noqa: E501
PET = """required: [id, name]
properties:
  id: {type: integer, readOnly: true}
  name: {type: string, minLength: 1}
  status: {enum: [new, sold], default: new}
  password: {type: string, writeOnly: true, example: hunter2-example}
  parent: {$ref: "pet.yaml"}
"""
THING = {"$ref": "#/definitions/Thing"}
SWAGGER = {
    "swagger": "2.0",
    "basePath": "/api",
    "paths": {
        "/things/{slug}": {
            "put": {
                "parameters": [{"name": "body", "in": "body", "schema": THING}],
                "responses": {"200": {"schema": THING}, "201": {"schema": THING}, "400": {}},
            },
            "get": {"responses": {"200": {"schema": THING}}},
        }
    },
    "definitions": {
        "Thing": {"properties": {"slug": {"type": "string"}, "size": {"type": "integer"}}}
    },
}


def pet(number, name, status="new"):
    return {"id": number, "name": name, "status": status}


class OpenApiTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "api/parts").mkdir(parents=True)
        self.write("api/parts/pet.yaml", PET)
        self.document = self.write("api/shop.yaml", SHOP)


class Alone(OpenApiTest):
    def test_it_remembers_from_a_file_a_folder_or_a_model(self):
        self.assertEqual(self.run_program("learn", "api", "-o", "m.yaml").stderr, b"")
        self.assertNotIn("hunter2", (self.folder / "m.yaml").read_text())
        for source in (self.document, "api", "m.yaml"):
            with self.subTest(source), self.serving(source) as port:
                made = send(port, "POST", "/v1/pets", {"name": "Rex", "password": "x"})
                self.assertEqual((made.status, json.loads(made.body)), (201, pet(1, "Rex")))
                self.assertEqual(made.getheader("Location"), f"http://127.0.0.1:{port}/v1/pets/1")
                call(port, "POST", "/v1/pets", {"name": "Tom"})
                sold = pet(2, "Tom", "sold")
                self.assertEqual(call(port, "PATCH", "/v1/pets/2", {"status": "sold"})[1], sold)
                self.assertEqual(call(port, "GET", "/v1/pets/2"), (200, sold, "guessed"))
                self.assertEqual(call(port, "GET", "/v1/pets?status=sold")[1]["pets"], [sold])
                first = {"total": 2, "pets": [pet(1, "Rex")]}
                self.assertEqual(call(port, "GET", "/v1/pets?limit=1")[1], first)
                visit = call(port, "POST", "/v1/pets/1/visits", {"why": "cough"})[1]
                self.assertEqual(
                    (visit["pet_id"], visit["why"], len(visit["id"])), (1, "cough", 36)
                )
                self.assertEqual(call(port, "GET", "/v1/pets/1/visits")[1], [visit])
                self.assertEqual(call(port, "GET", "/v1/pets/2/visits")[1], [])
                self.assertEqual(call(port, "DELETE", "/v1/pets/1")[0], 204)
                gone = (404, {"code": 404, "detail": "not found"})
                self.assertEqual(call(port, "GET", "/v1/pets/1")[:2], gone)
                self.assertEqual(call(port, "GET", "/v1/pets/1/visits")[0], 404)
                self.assertEqual(call(port, "GET", "/__session/other/v1/pets/2")[0], 404)
                self.assertEqual(call(port, "GET", "/pets")[0], 501)

    def test_a_request_that_breaks_the_schema_gets_the_listed_status(self):
        with self.serving(self.document) as port:
            for body, cause in [
                ({}, "body.name is required"),
                ({"name": 5}, "body.name must be of type string"),
                ({"name": "a", "parent": {"name": ""}}, "body.parent.name must have at least 1"),
                ({"name": "a", "status": "lost"}, "body.status must be one of"),
                ("{", "body must be JSON"),
            ]:
                status, error, _ = call(port, "POST", "/v1/pets", body)
                self.assertEqual((status, error["code"]), (422, 422))
                self.assertIn(cause, error["detail"])
            self.assertEqual(call(port, "GET", "/v1/pets?limit=51")[0], 400)
            self.assertEqual(call(port, "GET", "/v1/pets")[1]["total"], 0)

    def test_version_2_with_keys_that_clients_choose(self):
        with self.serving(self.write("s.json", json.dumps(SWAGGER, sort_keys=True))) as port:
            self.assertEqual(call(port, "GET", "/api/things/a")[0], 404)
            statuses = [call(port, "PUT", "/api/things/a", {"size": n})[0] for n in (1, 2, "x")]
            self.assertEqual(statuses, [201, 200, 400])
            self.assertEqual(call(port, "GET", "/api/things/a")[1], {"slug": "a", "size": 2})
            self.assertEqual(call(port, "PUT", "/api/things/a", {})[1], {"slug": "a"})

    def test_a_broken_document_gets_its_place_and_cause(self):
        for old, new, message in [
            ("schemas/Visit", "schemas/Vist", r"shop.yaml:28: #/paths/.*leads to nothing"),
            ("parts/pet", "parts/cat", r"shop.yaml:14: .*no file 'parts/cat.yaml'"),
            ("3.1.0", "4.0.0", "shop.yaml:1: .*version is not supported"),
            ("name: limit, ", "", "shop.yaml:8: .*needs `name`"),
            ("  /pets:\n", "  pets:\n", "starts with a slash"),
            ("    Error: {", "    Error: {$ref: '#/components/responses/Error', ", "each other"),
            ("maximum: 50}}", "maximum: 50}", r"shop.yaml:\d+: invalid YAML"),
        ]:
            self.write(self.document, SHOP.replace(old, new))
            self.assert_refused(message, "serve", self.document)

    def test_the_network_is_not_asked_and_huge_schemas_are_safe(self):
        document = copy.deepcopy(SWAGGER)
        fields = document["definitions"]["Thing"]["properties"]
        fields |= {
            "far": {"$ref": "http://127.0.0.1:9/a.json"},
            "deep": {"$ref": "#/definitions/0"},
        }
        document["definitions"]["Thing"]["required"] = ["deep"]
        for level in range(60):
            below = {"$ref": f"#/definitions/{(level + 1) % 60}"}
            document["definitions"][str(level)] = {
                "allOf": [below, below],
                "required": list("abcdef"),
                "properties": dict.fromkeys("abcdef", below),
            }
        name = self.write("s.json", json.dumps(document))
        self.assertIn(b"not followed", self.run_program("learn", name, "-o", "m.yaml").stderr)
        with self.serving(name) as port:
            self.assertEqual(call(port, "PUT", "/api/things/a", {"far": 1, "deep": 1})[0], 201)
            self.assertEqual(call(port, "PUT", "/api/things/b")[0], 201)


class WithRecordings(OpenApiTest):
    def setUp(self):
        super().setUp()
        (self.folder / "r").mkdir()
        for number, name in enumerate(["Rex", "Tom", "Ada", "Bo"]):
            shown = json.dumps(pet(1, name, "stray") | {"legs": 4})
            sent = json.dumps({"name": name, "status": "stray"})
            session = har(
                ("POST", "/v1/pets", sent, 201, shown),
                ("GET", "/v1/pets/1", "", 200, shown),
                ("GET", "/v1/pets/9", "", 404, '{"oops": "no pet"}'),
                ("POST", "/v1/pets", "{}", 400, '{"oops": "bad pet"}'),
                ("GET", "/v1/health", "", 200, '{"up": true}'),
            )
            self.write(f"r/{number}.har", session)

    def test_unrecorded_operations_share_the_recorded_ones_state(self):
        with self.serving("r", self.document) as port:
            shown = pet(1, "Max", "stray") | {"legs": 4}
            self.assertEqual(
                call(port, "POST", "/v1/pets", {"name": "Max", "status": "stray"})[1], shown
            )
            self.assertEqual(
                call(port, "PATCH", "/v1/pets/1", {"name": "Moe"})[::2], (200, "guessed")
            )
            self.assertEqual(call(port, "GET", "/v1/pets/1")[1], shown | {"name": "Moe"})
            self.assertEqual(call(port, "GET", "/v1/pets")[1]["pets"][0]["name"], "Moe")
            self.assertEqual(
                call(port, "POST", "/v1/pets", {"name": 5})[:2], (400, {"oops": "bad pet"})
            )
            self.assertEqual(call(port, "DELETE", "/v1/pets/1")[0], 204)
            for method in ("GET", "DELETE"):
                self.assertEqual(call(port, method, "/v1/pets/1")[:2], (404, {"oops": "no pet"}))
            self.assertEqual(call(port, "GET", "/v1/health")[1], {"up": True})

    def test_the_report_lists_the_disagreements(self):
        found = self.report("learn", "r", self.document, "-o", "m.yaml")["openapi"]
        self.assertEqual((found["operations"], found["recorded"]), (7, 2))
        texts = "\n".join(f"{it['operation']} {it['text']}" for it in found["disagreements"])
        for text in [
            "GET /v1/health is not in the document",
            "POST /pets answered 400",
            "POST /pets succeeded although its body.status must be one of",
            "GET /pets/{petId} in its answer 200, body.status must be one of",
        ]:
            self.assertIn(text, texts)
        self.assertEqual(
            self.report("eval", "r", self.document)["emr"], self.report("eval", "r")["emr"]
        )

    def test_what_was_learned_is_written_without_secrets_and_can_be_served(self):
        secret = "c2VjcmV0LXRva2VuLTAwMDE"
        login = ("POST", "/v1/login", json.dumps({"password": secret}), 200, '{"ok": true}')
        self.write("r/login.har", har(login))
        self.output("learn", "r", "-o", "m.yaml")
        written = self.report("openapi", "m.yaml")
        self.assertEqual(written["paths"], self.report("openapi", "r")["paths"])
        self.assertNotIn(secret, json.dumps(written))
        responses = written["paths"]["/v1/pets"]["post"]["responses"]
        schema = responses["201"]["content"]["application/json"]["schema"]
        self.assertEqual(
            (list(responses), schema["properties"]["legs"]), (["201", "400"], {"type": "integer"})
        )
        with self.serving(self.write("out.yaml", self.output("openapi", "m.yaml"))) as port:
            call(port, "POST", "/v1/pets", {"name": "Zed"})
            self.assertEqual(call(port, "GET", "/v1/pets/1")[1]["name"], "Zed")
