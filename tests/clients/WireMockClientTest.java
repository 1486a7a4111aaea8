import static com.github.tomakehurst.wiremock.client.WireMock.*;
import static com.github.tomakehurst.wiremock.common.Metadata.metadata;
import static com.github.tomakehurst.wiremock.stubbing.Scenario.STARTED;

import com.github.tomakehurst.wiremock.admin.model.ServeEventQuery;
import com.github.tomakehurst.wiremock.client.VerificationException;
import com.github.tomakehurst.wiremock.client.WireMock;
import com.github.tomakehurst.wiremock.common.InvalidInputException;
import com.github.tomakehurst.wiremock.http.Fault;
import com.github.tomakehurst.wiremock.stubbing.StubImport;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** WireMock's own client against a stand-in for the example shop. */
public class WireMockClientTest {
  static final URI BASE = URI.create(System.getenv("TRACELORE_URL"));
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  static final String COUPON = "{\"id\":\"spring\",\"percent\":15,\"label\":\"Spring sale\"}";

  static void testStubsLieOverTheModel() throws Exception {
    expect(201, send("POST", "/coupons", COUPON).statusCode());
    var stub = stubFor(get("/coupons/spring").willReturn(serviceUnavailable()));
    expect(503, status("/coupons/spring"));
    expect(404, status("/coupons/autumn"));
    removeStub(stub);
    expectPart("Spring sale", text("/coupons/spring"));
  }

  static void testRemovingStubsKeepsTheStateAndResetClearsIt() throws Exception {
    send("POST", "/coupons", COUPON);
    stubFor(any(anyUrl()).willReturn(serverError()));
    removeAllMappings();
    expect(200, status("/coupons/spring"));
    reset();
    verify(0, anyRequestedFor(anyUrl()));
    expect(404, status("/coupons/spring"));
  }

  static void testPriorityWinsAndThenTheNewest() throws Exception {
    stubFor(get("/a").atPriority(1).willReturn(ok("urgent")));
    stubFor(get(urlMatching("/[ab]")).willReturn(ok("old")));
    stubFor(get(urlPathMatching("/[ab]")).willReturn(ok("new")));
    expect("urgent", text("/a"));
    expect("new", text("/b"));
  }

  static void testMatchers() throws Exception {
    stubFor(post(urlPathTemplate("/orders/{id}"))
        .withPathParam("id", matching("\\d+"))
        .withQueryParam("tag", havingExactly("a", "b"))
        .withQueryParam("debug", absent())
        .withHeader("content-type", containing("json").and(notMatching(".*xml.*")))
        .withRequestBody(equalToJson("{\"sizes\": [2, 1]}", true, true))
        .withRequestBody(matchingJsonPath("$.name", equalToIgnoreCase("ADA")))
        .withRequestBody(matchingJsonPath("$[?(@.sizes.size() == 2)]"))
        .willReturn(aResponse().withStatus(202).withHeader("Set-Cookie", "a=1", "b=2")));
    String body = "{\"name\": \"Ada\", \"sizes\": [1, 2]}";
    var answer = send("POST", "/orders/7?tag=b&tag=a", body);
    expect(202, answer.statusCode());
    expect(List.of("a=1", "b=2"), answer.headers().allValues("Set-Cookie"));
    send("POST", "/orders/7?tag=a", body);
    send("POST", "/orders/7?tag=b&tag=a", body.replace("Ada", "Bob"));
    expect(2, findUnmatchedRequests().size());
  }

  static void testStubsAreEditedImportedAndFound() throws Exception {
    var stub = stubFor(get("/a").withMetadata(metadata().attr("team", "red")).willReturn(ok()));
    importStubs(StubImport.stubImport().stub(get("/b").willReturn(ok("imported"))));
    expect("imported", text("/b"));
    var red = matchingJsonPath("$.team", equalTo("red"));
    expect(stub.getId(), findStubsByMetadata(red).get(0).getId());
    text("/a");
    removeEventsByStubMetadata(red);
    expect(1, getAllServeEvents().size());
    editStub(get("/a").withId(stub.getId()).willReturn(ok("edited")));
    expect("edited", text("/a"));
    expect("edited", getSingleStubMapping(stub.getId()).getResponse().getBody());
    removeStub(get("/b"));
    expect(1, listAllStubMappings().getMappings().size());
  }

  static void testScenarios() throws Exception {
    stubFor(get("/job").inScenario("job").whenScenarioStateIs(STARTED)
        .willSetStateTo("done").willReturn(ok("busy")));
    stubFor(get("/job").inScenario("job").whenScenarioStateIs("done").willReturn(ok("done")));
    expect(List.of("busy", "done", "done"), List.of(text("/job"), text("/job"), text("/job")));
    expect("done", getAllScenarios().get(0).getState());
    expect(2, getAllScenarios().get(0).getMappings().size());
    resetAllScenarios();
    expect("busy", text("/job"));
    resetScenario("job");
    expect(STARTED, getAllScenarios().get(0).getState());
    setScenarioState("job", "done");
    expect("done", text("/job"));
  }

  static void testJournal() throws Exception {
    byte[] binary = {0, (byte) 0xff, (byte) 0xc3};
    var stub = stubFor(get(urlPathEqualTo("/logo")).willReturn(ok().withBody(binary)));
    send("POST", "/coupons", COUPON);
    status("/logo?size=2");
    var events = getAllServeEvents();
    expect(stub.getId(), events.get(0).getStubMapping().getId());
    expect("2", events.get(0).getRequest().queryParameter("size").firstValue());
    expect(true, Arrays.equals(binary, events.get(0).getResponse().getBody()));
    expect(COUPON, events.get(1).getRequest().getBodyAsString());
    expect(1, getAllServeEvents(ServeEventQuery.forStubMapping(stub)).size());
    removeServeEvent(events.get(0).getId());
    expect(1, findAll(anyRequestedFor(anyUrl())).size());
    resetAllRequests();
    expect(List.of(), getAllServeEvents());
  }

  static void testLearnedAnswersCountAsMatched() throws Exception {
    send("POST", "/coupons", COUPON);
    status("/coupons/spring");
    expect(true, getAllServeEvents().get(0).getWasMatched());
    expect(List.of(), findUnmatchedRequests());
  }

  static void testVerification() throws Exception {
    send("POST", "/coupons", COUPON);
    var posted = postRequestedFor(urlEqualTo("/coupons")).withRequestBody(equalToJson(COUPON));
    verify(posted);
    expectPart("exactly 2", failure(VerificationException.class, () -> verify(2, posted)));
  }

  static void testFailedVerificationShowsTheNearestRequest() throws Exception {
    status("/products/1");
    send("POST", "/coupons", COUPON);
    String message = failure(VerificationException.class, () -> verify(
        postRequestedFor(urlEqualTo("/coupons")).withRequestBody(containing("Autumn"))));
    expectPart("Most similar request", message);
    expectPart("Spring sale", message);
  }

  static void testUnmatchedRequestsHaveNearStubs() throws Exception {
    var near = stubFor(get("/invoices").willReturn(ok()));
    stubFor(put("/warehouse").willReturn(ok()));
    status("/invoice");
    var misses = findNearMissesForAllUnmatched();
    expect(near.getId(), misses.get(0).getStubMapping().getId());
    expectPart("/invoices", misses.get(0).getDiff().toString());
    var request = findUnmatchedRequests().get(0);
    expect(near.getId(), findNearMissesFor(request).get(0).getStubMapping().getId());
  }

  static void testFaults() throws Exception {
    for (Fault fault : Fault.values()) {
      stubFor(get("/broken").willReturn(aResponse().withFault(fault)));
      failure(IOException.class, () -> text("/broken"));
      expect(fault, getAllServeEvents().get(0).getResponseDefinition().getFault());
    }
  }

  static void testDelays() throws Exception {
    stubFor(get("/slow").willReturn(ok().withFixedDelay(150)));
    expect(true, millisecondsFor("/slow") >= 150);
    setGlobalFixedDelay(150);
    expect(150, getSettings().getFixedDelay());
    expect(true, millisecondsFor("/products/1") >= 150);
  }

  static void testXPathSchemasAndTemplates() throws Exception {
    stubFor(post("/a").withRequestBody(matchingXPath("/a/b/text()", equalTo("7")))
        .willReturn(ok("{{xPath request.body '/a/b/text()'}}").withTransformers("response-template")));
    expect("7", send("POST", "/a", "<a><b>7</b></a>").body());
    send("POST", "/a", "{\"id\": 1}");
    verify(1, postRequestedFor(urlEqualTo("/a")).withRequestBody(matchingJsonSchema("{\"type\": \"object\"}")));
  }

  static void testMissingFeaturesAreRefusedByName() {
    expectPart("customMatcher", failure(InvalidInputException.class,
        () -> stubFor(post("/a").andMatching("mine"))));
    expectPart("(?!a)", failure(InvalidInputException.class,
        () -> verify(anyRequestedFor(urlMatching("/(?!a)")))));
    expectPart("jwt", failure(InvalidInputException.class,
        () -> stubFor(get("/a").willReturn(ok("{{jwt a=1}}").withTransformers("response-template")))));
    expect(List.of(), listAllStubMappings().getMappings());
  }

  static void testAPathPrefixGivesATestItsOwnStubsAndJournal() throws Exception {
    var shared = stubFor(get("/a").willReturn(ok("shared")));
    WireMock own = create().host(BASE.getHost()).port(BASE.getPort())
        .urlPathPrefix("/__session/one").build();
    own.register(get("/a").willReturn(ok("own")));
    expect("own", text("/__session/one/a"));
    expect("shared", text("/__session/two/a"));
    own.verifyThat(1, getRequestedFor(urlEqualTo("/a")));
    expectPart("all sessions share",
        failure(InvalidInputException.class, () -> own.removeStubMapping(shared.getId())));
  }

  public static void main(String[] arguments) throws Exception {
    configureFor(BASE.getHost(), BASE.getPort());
    int failures = 0;
    for (var test : WireMockClientTest.class.getDeclaredMethods()) {
      if (!test.getName().startsWith("test")) continue;
      reset();
      try {
        test.invoke(null);
        System.out.println("ok " + test.getName());
      } catch (InvocationTargetException failed) {
        System.out.println("FAILED " + test.getName());
        failed.getCause().printStackTrace(System.out);
        failures++;
      }
    }
    System.exit(failures == 0 ? 0 : 1);
  }

  static HttpResponse<String> send(String method, String target, String body) throws Exception {
    var request = HttpRequest.newBuilder(BASE.resolve(target))
        .header("Content-Type", "application/json")
        .method(method, HttpRequest.BodyPublishers.ofString(body));
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  static int status(String target) throws Exception {
    return send("GET", target, "").statusCode();
  }

  static String text(String target) throws Exception {
    return send("GET", target, "").body();
  }

  static long millisecondsFor(String target) throws Exception {
    long start = System.nanoTime();
    expect(200, status(target));
    return (System.nanoTime() - start) / 1_000_000;
  }

  static void expect(Object wanted, Object given) {
    if (!Objects.equals(wanted, given)) throw new AssertionError(given + " is not " + wanted);
  }

  static void expectPart(String part, String whole) {
    if (!whole.contains(part)) throw new AssertionError(whole + " lacks " + part);
  }

  interface Action {
    void run() throws Exception;
  }

  /** The message of the exception that the action must throw. */
  static String failure(Class<? extends Throwable> kind, Action action) {
    try {
      action.run();
    } catch (Throwable thrown) {
      if (kind.isInstance(thrown)) return thrown.getMessage();
      throw new AssertionError("this is no " + kind.getSimpleName(), thrown);
    }
    throw new AssertionError("there was no " + kind.getSimpleName());
  }
}
