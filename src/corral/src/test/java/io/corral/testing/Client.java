package io.corral.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.MultiMap;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;

/** Sends requests to loopback byte for byte, as no client library would send the faulty ones. */
public record Client(int port, List<String> headers) {

  public Client(int port) {
    this(port, List.of());
  }

  public record Reply(int status, MultiMap headers, String body) {
    public String header(String name) {
      return headers.get(name);
    }

    /** Asserts that this is such a problem, and returns its detail. */
    public String problem(int expectedStatus, String code) {
      assertThat(status).as(body).isEqualTo(expectedStatus);
      assertThat(header("Content-Type")).isEqualTo("application/problem+json");
      JsonObject problem = new JsonObject(body);
      assertThat(problem.getString("code")).isEqualTo(code);
      assertThat(problem.getInteger("status")).isEqualTo(status);
      return problem.getString("detail");
    }
  }

  public static String encode(String key) {
    return URLEncoder.encode(key, UTF_8).replace("+", "%20");
  }

  public static String entry(String cache, String segment) {
    return "/v1/caches/" + cache + "/entries/" + segment;
  }

  public Client with(String header) {
    List<String> more = new ArrayList<>(headers);
    more.add(header);
    return new Client(port, more);
  }

  public Reply get(String path) {
    return send("GET", path);
  }

  public Reply send(String method, String path) {
    return raw(head(method, path));
  }

  public Reply post(String path, String body) {
    return send("POST", path, body);
  }

  public Reply send(String method, String path, String body) {
    return raw(with("Content-Length: " + body.getBytes(UTF_8).length).head(method, path) + body);
  }

  public String head(String method, String path) {
    List<String> lines = new ArrayList<>(headers);
    if (headers.stream().noneMatch(header -> header.startsWith("Host:"))) {
      lines.add("Host: 127.0.0.1:" + port);
    }
    lines.add("Connection: close");
    return method + " " + path + " HTTP/1.1\r\n" + String.join("\r\n", lines) + "\r\n\r\n";
  }

  public Reply raw(String request) {
    try (Socket socket = open(request)) {
      return read(socket);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Socket open(String request) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(60_000);
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }

  /** Reads one reply, and leaves the connection as it is. */
  public static Reply read(Socket socket) throws IOException {
    int status = Integer.parseInt(line(socket).split(" ", 3)[1]);
    MultiMap headers = MultiMap.caseInsensitiveMultiMap();
    for (String line = line(socket); !line.isEmpty(); line = line(socket)) {
      String[] header = line.split(": ", 2);
      headers.add(header[0], header[1]);
    }
    String length = headers.get("Content-Length");
    byte[] body = socket.getInputStream().readNBytes(length == null ? 0 : Integer.parseInt(length));
    return new Reply(status, headers, new String(body, UTF_8));
  }

  private static String line(Socket socket) throws IOException {
    StringBuilder line = new StringBuilder();
    while (true) {
      int next = socket.getInputStream().read();
      if (next < 0) {
        throw new IOException("the connection closed");
      }
      if (next == '\n') {
        return line.toString().strip();
      }
      line.append((char) next);
    }
  }
}
