// Copy this file to your tests, and give it their package. It needs Java 17 and JUnit 5.
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.opentest4j.TestAbortedException;

/**
 * Gives each test a {@link StandIn} with its own state and recording, as a parameter. An unknown
 * request fails the test. Its settings are JUnit's configuration parameters {@code
 * tracelore.recordings}, {@code tracelore.args} and {@code tracelore.program}.
 */
public final class Tracelore implements BeforeEachCallback, AfterEachCallback, ParameterResolver {
  /** One test's stand-in. */
  public record StandIn(String url) {}

  private static final ExtensionContext.Namespace OWN =
      ExtensionContext.Namespace.create(Tracelore.class);
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  @Override
  public void beforeEach(ExtensionContext test) throws Exception {
    String server = variable("TRACELORE_URL");
    if (server.isEmpty() || !variable("TRACELORE_RECORD").isEmpty()) {
      server = test.getRoot().getStore(OWN)
          .getOrComputeIfAbsent(Server.class, key -> start(test), Server.class).url();
    }
    // The last part of the id tells the runs of a parameterized test apart.
    String run = test.getUniqueId().replaceFirst(".*?(#\\d+)?\\]$", "$1");
    String name =
        test.getRequiredTestClass().getName() + "." + test.getRequiredTestMethod().getName() + run;
    String begin = "begin?name=" + URLEncoder.encode(name, StandardCharsets.UTF_8);
    test.getStore(OWN).put(StandIn.class, new StandIn(step(server, begin)));
  }

  @Override
  public void afterEach(ExtensionContext test) throws Exception {
    StandIn standIn = test.getStore(OWN).get(StandIn.class, StandIn.class);
    boolean wasSkipped = test.getExecutionException().orElse(null) instanceof TestAbortedException;
    String failure = standIn == null ? "" : step(standIn.url(), wasSkipped ? "abandon" : "end");
    if (!failure.isEmpty()) throw new AssertionError(failure);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
    return parameter.getParameter().getType() == StandIn.class;
  }

  @Override
  public StandIn resolveParameter(ParameterContext parameter, ExtensionContext test) {
    return test.getStore(OWN).get(StandIn.class, StandIn.class);
  }

  private record Server(Process process, Path remarks, String url)
      implements ExtensionContext.Store.CloseableResource {
    @Override
    public void close() throws Exception {
      System.err.print(stop());
    }

    String stop() throws IOException, InterruptedException {
      process.getOutputStream().close();
      process.waitFor();
      String text = Files.readString(remarks);
      Files.delete(remarks);
      return text;
    }
  }

  private static Server start(ExtensionContext test) {
    List<String> command = new ArrayList<>(List.of(
        test.getConfigurationParameter("tracelore.program").orElse("tracelore"),
        "serve",
        test.getConfigurationParameter("tracelore.recordings").orElse("recordings"),
        "--fixture"));
    test.getConfigurationParameter("tracelore.args")
        .ifPresent(args -> command.addAll(List.of(args.trim().split("\\s+"))));
    try {
      Path remarks = Files.createTempFile("tracelore", ".txt");
      Process process = new ProcessBuilder(command).redirectError(remarks.toFile()).start();
      String line = process.inputReader().readLine();
      if (line == null) throw new IllegalStateException(new Server(process, remarks, "").stop());
      return new Server(process, remarks, line.substring(line.lastIndexOf(' ') + 1));
    } catch (IOException | InterruptedException error) {
      throw new IllegalStateException("tracelore could not be started", error);
    }
  }

  private static String step(String url, String name) throws IOException, InterruptedException {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + "/__admin/test/" + name))
        .POST(HttpRequest.BodyPublishers.noBody());
    String token = variable("TRACELORE_TOKEN");
    if (!token.isEmpty()) request.header("Authorization", "Bearer " + token);
    HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) throw new IOException(url + ": " + response.body());
    return response.body();
  }

  private static String variable(String name) {
    return System.getenv().getOrDefault(name, "");
  }
}
