package io.corral.cluster.bench.contenders;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.corral.cluster.bench.harness.JvmAddresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.concurrent.Executors;

/**
 * A measured JVM. It takes {@code POST /COMMAND/CACHE/NUMBER/...} with a key on each line of the
 * body, and answers with a JSON array of numbers.
 */
public final class Worker {
  private static final int THREADS = 4;

  private Worker() {}

  /** The arguments are its {@link JvmAddresses} and the contender. */
  public static void main(String[] arguments) throws IOException {
    JvmAddresses place = JvmAddresses.take(arguments);
    System.setProperty("sun.net.httpserver.nodelay", "true");
    ContenderCommands commands = new ContenderCommands(Contender.valueOf(arguments[1]), place);
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), place.commandPort()), 0);
    server.createContext("/", exchange -> answer(commands, exchange));
    server.setExecutor(Executors.newFixedThreadPool(THREADS));
    server.start();
  }

  private static void answer(ContenderCommands commands, HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/", -1);
    long[] numbers = Arrays.stream(path).skip(3).mapToLong(Long::parseLong).toArray();
    String[] keys =
        new String(exchange.getRequestBody().readAllBytes(), UTF_8).lines().toArray(String[]::new);
    try {
      send(exchange, 200, Arrays.toString(commands.run(path[1], path[2], numbers, keys)));
    } catch (RuntimeException | LinkageError e) {
      send(exchange, 500, e.toString());
    }
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
