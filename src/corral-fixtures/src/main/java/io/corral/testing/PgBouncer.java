package io.corral.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A real PgBouncer in transaction mode, on a free loopback port, and otherwise as it is installed.
 */
public final class PgBouncer implements AutoCloseable {
  private static final String SETTINGS =
      """
      [databases]
      %1$s = host=127.0.0.1 port=%2$d
      [pgbouncer]
      listen_addr = 127.0.0.1
      listen_port = %3$d
      unix_socket_dir =
      auth_type = md5
      auth_file = %4$s
      pool_mode = transaction
      """;

  private final int port = Ports.free();
  private final Processes processes = Processes.temporary("pgbouncer");

  /** Serves one database to the role of the same name, with any further lines of settings. */
  public PgBouncer(
      Path directory, PostgresServer postgres, String name, String password, String... settings)
      throws IOException {
    Path users = directory.resolve("users-" + port);
    Files.writeString(users, "\"%s\" \"%s\"\n".formatted(name, password));
    Path file =
        Files.writeString(
            directory.resolve("pgbouncer-" + port + ".ini"),
            SETTINGS.formatted(name, postgres.port(), port, users) + String.join("\n", settings));
    List<String> command = new ArrayList<>(List.of(program(), file.toString()));
    if (System.getProperty("user.name").equals("root")) { // It refuses to stay root.
      command.add(1, "--user=nobody");
    }
    Child process = processes.start("pgbouncer", command);
    process.await("is up", () -> process.output().contains("process up"));
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    processes.close();
  }

  /** Where Debian keeps it, or on PATH. */
  private static String program() {
    return Files.isExecutable(Path.of("/usr/sbin/pgbouncer")) ? "/usr/sbin/pgbouncer" : "pgbouncer";
  }
}
