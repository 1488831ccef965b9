package io.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A real PostgreSQL on a free loopback port. Every role signs in with SCRAM. */
public final class PostgresServer implements AutoCloseable {
  private static final boolean ROOT = System.getProperty("user.name").equals("root");
  private static final int NOBODY = 65_534;

  private final int port = Ports.free();
  private final String password = UUID.randomUUID().toString();
  private final Path directory;
  private final Thread reaper = new Thread(this::crash);
  private Process process;

  /** Starts it with any further arguments. */
  public PostgresServer(String... arguments) throws IOException {
    directory = handOver(Files.createTempDirectory("corral-postgres"));
    Path secret = handOver(Files.writeString(directory.resolve("password"), password));
    Process init =
        launch(
            "initdb",
            "-N",
            "-Upostgres",
            "-Ascram-sha-256",
            "-EUTF8",
            "--no-locale",
            "--pwfile=" + secret);
    assertThat(init.onExit().join().exitValue()).as(log()).isZero();
    Runtime.getRuntime().addShutdownHook(reaper);
    start(arguments);
  }

  public int port() {
    return port;
  }

  /** Signs in as the superuser. */
  public PgConnection connect(Vertx vertx, String database) {
    return Await.result(
        PgConnection.connect(
            vertx,
            new PgConnectOptions()
                .setHost("127.0.0.1")
                .setPort(port)
                .setDatabase(database)
                .setUser("postgres")
                .setPassword(password)));
  }

  /** Starts it again on the same port, with any further arguments. */
  public void start(String... arguments) {
    List<String> all = new ArrayList<>(List.of("-F", "-h127.0.0.1", "-p" + port, "-k", ""));
    all.addAll(List.of(arguments));
    process = launch("postgres", all.toArray(String[]::new));
    Await.until(
        () -> {
          if (!process.isAlive()) {
            throw new IllegalStateException(log());
          }
          assertThat(log()).contains("ready to accept connections");
        });
  }

  /** Starts it again with TLS, and checks any certificate of a client against that authority. */
  public void start(Certificates tls, Path caFile) throws IOException {
    Path cert = copy(tls.certFile(), "cert.pem");
    Path key = copy(tls.keyFile(), "key.pem");
    Path ca = copy(caFile, "ca.pem");
    Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
    start("--ssl=on", "--ssl_cert_file=" + cert, "--ssl_key_file=" + key, "--ssl_ca_file=" + ca);
  }

  /** Ends it at once, so that its next start is a recovery. */
  public void crash() {
    if (process.isAlive()) {
      signal("QUIT", Stream.of(process.toHandle()));
      signal("CONT", family());
      process.onExit().join();
    }
  }

  public void freeze() {
    signal("STOP", Stream.of(process.toHandle()));
    signal("STOP", family());
  }

  public void thaw() {
    signal("CONT", family());
  }

  @Override
  public void close() throws IOException {
    crash();
    Runtime.getRuntime().removeShutdownHook(reaper);
    try (Stream<Path> files = Files.walk(directory)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    }
  }

  private Stream<ProcessHandle> family() {
    return Stream.concat(Stream.of(process.toHandle()), process.children());
  }

  private String log() throws IOException {
    return Files.readString(directory.resolve("log"));
  }

  private Process launch(String program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (ROOT) { // PostgreSQL refuses to run as root.
      command.addAll(
          List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    command.addAll(List.of(find(program).toString(), "-D", directory.resolve("data").toString()));
    command.addAll(List.of(arguments));
    try {
      return new ProcessBuilder(command)
          .directory(directory.toFile())
          .redirectErrorStream(true)
          .redirectOutput(directory.resolve("log").toFile())
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** On PATH, or where Debian keeps it. */
  private static Path find(String program) {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    return Stream.concat(
            Stream.of(System.getenv("PATH").split(File.pathSeparator, -1)).map(Path::of),
            Stream.of(versions == null ? new File[0] : versions)
                .sorted(Comparator.reverseOrder())
                .map(version -> version.toPath().resolve("bin")))
        .filter(bin -> Files.isExecutable(bin.resolve(program)))
        .findFirst()
        .orElseThrow(
            () -> new IllegalStateException("PostgreSQL is missing; scripts/test installs it"))
        .resolve(program);
  }

  private Path copy(Path file, String name) throws IOException {
    return handOver(Files.copy(file, directory.resolve(name), StandardCopyOption.REPLACE_EXISTING));
  }

  private static Path handOver(Path file) throws IOException {
    return ROOT ? Files.setAttribute(file, "unix:uid", NOBODY) : file;
  }

  /** A child may end by itself meanwhile, so the result is not checked. */
  private static void signal(String name, Stream<ProcessHandle> processes) {
    String ids = String.join(" ", processes.map(each -> "" + each.pid()).toList());
    try {
      new ProcessBuilder("sh", "-c", "kill -" + name + " " + ids).start().onExit().join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
