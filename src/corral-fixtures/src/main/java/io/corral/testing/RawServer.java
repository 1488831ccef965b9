package io.corral.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP server on loopback that sends exactly the bytes that it is told to, one for each
 * character. Unless told otherwise, it answers with the path that it was asked for.
 */
public final class RawServer implements AutoCloseable {
  /** What to do about a request. */
  public interface Script {
    void run(Request request) throws IOException;
  }

  /**
   * A request that has arrived.
   *
   * @param earlier how many its connection has had before
   * @param tcp is {@code socket} too, unless there is TLS
   */
  public record Request(String head, String body, int earlier, Socket socket, Socket tcp) {
    public String path() {
      return head.split(" ", 3)[1];
    }

    /** Null if it has none. */
    public @Nullable String header(String name) {
      Matcher line = Pattern.compile("(?im)^" + name + ": (.*)$").matcher(head);
      return line.find() ? line.group(1) : null;
    }

    public Request send(String bytes) throws IOException {
      socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
      return this;
    }

    public void close() throws IOException {
      socket.close();
    }

    public void reset() throws IOException {
      tcp.setSoLinger(true, 0);
      tcp.close();
    }
  }

  private final Listener server;
  private final Map<String, Script> scripts = new ConcurrentHashMap<>();
  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private final @Nullable SSLContext tls;

  public RawServer() throws IOException {
    this(null);
  }

  public RawServer(@Nullable SSLContext tls) throws IOException {
    this.tls = tls;
    server = new Listener(0, tcp -> Relay.spawn(() -> serve(tcp)));
  }

  /** A 200 with a Content-Length, and these lines of headers. */
  public static String ok(String body, String... headers) {
    StringBuilder head = new StringBuilder("HTTP/1.1 200 OK\r\n");
    List.of(headers).forEach(line -> head.append(line).append("\r\n"));
    return head + "Content-Length: " + body.length() + "\r\n\r\n" + body;
  }

  public int port() {
    return server.port();
  }

  public String url() {
    return (tls == null ? "http" : "https") + "://127.0.0.1:" + port();
  }

  public void on(String path, Script script) {
    scripts.put(path, script);
  }

  public List<Request> requests(String path) {
    return requests.stream().filter(request -> request.path().equals(path)).toList();
  }

  private void serve(Socket tcp) {
    try (Socket socket = tls == null ? tcp : tls.getSocketFactory().createSocket(tcp, null, true)) {
      tcp.setTcpNoDelay(true);
      for (int earlier = 0; ; earlier++) {
        Request request = read(socket, tcp, earlier);
        requests.add(request);
        scripts.getOrDefault(request.path(), echo -> echo.send(ok(echo.path()))).run(request);
      }
    } catch (IOException closed) {
      // By the client, or by a script.
    }
  }

  /** Reads a request's line and headers, and no more. */
  public static String readHead(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new IOException("the connection closed");
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private static Request read(Socket socket, Socket tcp, int earlier) throws IOException {
    InputStream in = socket.getInputStream();
    String head = readHead(in);
    String length = new Request(head, "", earlier, socket, tcp).header("Content-Length");
    byte[] body = in.readNBytes(length == null ? 0 : Integer.parseInt(length));
    return new Request(head, new String(body, ISO_8859_1), earlier, socket, tcp);
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
