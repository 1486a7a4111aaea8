import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.UUID;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Tracelore.class)
class OrdersTest {
  @RepeatedTest(2)
  void readsItsOrder(Tracelore.StandIn shop) throws Exception {
    String customer = "customer-" + UUID.randomUUID();
    String order = "{\"customer\": \"" + customer + "\", \"quantity\": 2}";
    String made = send(to(shop, "/orders").header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(order)));
    String id = made.replaceFirst("(?s).*\"id\": ?\"([^\"]+)\".*", "$1");
    assertTrue(send(to(shop, "/orders/" + id)).contains(customer));
    if (System.getenv("STRAY") != null) send(to(shop, "/invoices/7"));
  }

  private static HttpRequest.Builder to(Tracelore.StandIn shop, String path) {
    return HttpRequest.newBuilder(URI.create(shop.url() + path));
  }

  private static String send(HttpRequest.Builder request) throws Exception {
    return HttpClient.newHttpClient().send(request.build(), BodyHandlers.ofString()).body();
  }
}
