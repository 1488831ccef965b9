package io.corral.testing;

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
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real PostgreSQL on a free loopback port, with the database and the superuser {@code postgres},
 * who signs in with SCRAM.
 */
public final class PostgresServer implements AutoCloseable {
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
  private static final int NOBODY = 65_534;

  /** In a temporary directory, since only root may be able to reach that of a run. */
  private final Processes own = Processes.temporary("postgres");

  private final Processes processes;
  private final int port = Ports.free();
  private final String password = UUID.randomUUID().toString();
  private final Path bin = findPrograms();
  private final List<String> settings = new ArrayList<>();
  private Child process;

  /** Starts one for a test, without fsync and with any further arguments. */
  public PostgresServer(String... arguments) {
    this(null, Stream.concat(Stream.of("-F"), Stream.of(arguments)).toList());
  }

  /** Starts one that ends with the run, and leaves its log there. */
  public PostgresServer(Processes run, String... arguments) {
    this(run, List.of(arguments));
  }

  private PostgresServer(@Nullable Processes run, List<String> arguments) {
    processes = run == null ? own : run;
    Path secret = own.directory().resolve("password");
    try {
      handOver(own.directory());
      handOver(Files.writeString(secret, password));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<String> init = commandOf("initdb");
    init.addAll(List.of("-N", "-Upostgres", "-Ascram-sha-256", "-EUTF8", "--no-locale"));
    init.add("--pwfile=" + secret);
    Command.run(init, Map.of());
    settings.addAll(List.of("-h", Ports.LOOPBACK, "-p", "" + port, "-k", ""));
    settings.add("--dynamic_shared_memory_type=mmap");
    settings.addAll(arguments);
    start();
    // At SIGTERM it would wait for its clients, and killed, it would leave its shared memory
    // behind.
    own.beforeKilling(this::crash);
    if (run != null) {
      run.beforeKilling(own::close);
    }
  }

  public int port() {
    return port;
  }

  public Child process() {
    return process;
  }

  /** With the user, and without the password. */
  public String url() {
    return "postgresql://postgres@" + Ports.LOOPBACK + ":" + port + "/postgres";
  }

  public String password() {
    return password;
  }

  /** Signs in as the superuser. */
  public PgConnection connect(Vertx vertx, String database) {
    return Wait.result(
        PgConnection.connect(
            vertx,
            new PgConnectOptions()
                .setHost(Ports.LOOPBACK)
                .setPort(port)
                .setDatabase(database)
                .setUser("postgres")
                .setPassword(password)));
  }

  /** Opens a session. */
  public Psql psql() {
    return new Psql(bin.resolve("psql"), url(), password);
  }

  /** Runs pgbench to its end, and returns what it printed. */
  public String pgbench(String... arguments) {
    List<String> all = new ArrayList<>(List.of(bin.resolve("pgbench").toString()));
    all.addAll(List.of(arguments));
    all.add(url());
    return Command.run(all, Map.of("PGPASSWORD", password));
  }

  /** Starts one that has ended again, with the files that it left and any further arguments. */
  public void start(String... arguments) {
    List<String> command = commandOf("postgres");
    command.addAll(settings);
    command.addAll(List.of(arguments));
    process = processes.start("postgres-" + port, command);
    String isReady = bin.resolve("pg_isready").toString();
    process.await(
        "accepts connections",
        () -> new ProcessBuilder(isReady, "-q", "-d", url()).start().waitFor() == 0);
  }

  /** Starts it again with TLS, and checks any certificate of a client against that authority. */
  public void start(Certificates tls, Path caFile) throws IOException {
    Path cert = copy(tls.certFile(), "cert.pem");
    Path key = copy(tls.keyFile(), "key.pem");
    Path ca = copy(caFile, "ca.pem");
    Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
    start("--ssl=on", "--ssl_cert_file=" + cert, "--ssl_key_file=" + key, "--ssl_ca_file=" + ca);
  }

  /** Ends it at once, even if it is frozen, so that its next start is a recovery. */
  public void crash() {
    process.signalChildren("CONT");
    process.endWith("QUIT", "CONT");
  }

  /** Shuts it down as {@code pg_ctl stop} does, which waits for the readers of slots. */
  public void stop() {
    process.endWith("INT");
  }

  public void freeze() {
    // The server first, so that it starts no process meanwhile.
    process.signal("STOP");
    process.signalChildren("STOP");
  }

  /** Freezes one of its processes for a time. */
  public void pause(int backend, Duration time) {
    Command.run("sh", "-c", "kill -STOP " + backend);
    try {
      Wait.pass(time);
    } finally {
      Command.run("sh", "-c", "kill -CONT " + backend);
    }
  }

  public void thaw() {
    process.signalChildren("CONT");
    process.signal("CONT");
  }

  @Override
  public void close() {
    own.close();
  }

  private Path copy(Path file, String name) throws IOException {
    return handOver(
        Files.copy(file, own.directory().resolve(name), StandardCopyOption.REPLACE_EXISTING));
  }

  private List<String> commandOf(String program) {
    List<String> command = new ArrayList<>();
    if (ROOT) { // PostgreSQL refuses to run as root.
      command.addAll(
          List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    command.addAll(List.of("" + bin.resolve(program), "-D", "" + own.directory().resolve("data")));
    return command;
  }

  /** On PATH, or where Debian keeps them. */
  private static Path findPrograms() {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    return Stream.concat(
            Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(Path::of),
            Stream.of(versions == null ? new File[0] : versions)
                .sorted(Comparator.reverseOrder())
                .map(version -> version.toPath().resolve("bin")))
        .filter(
            bin ->
                Stream.of("initdb", "postgres", "pg_isready", "psql")
                    .map(bin::resolve)
                    .allMatch(Files::isExecutable))
        .findFirst()
        .orElseThrow(
            () -> new IllegalStateException("PostgreSQL is missing; scripts/test installs it"));
  }

  private static Path handOver(Path file) throws IOException {
    return ROOT ? Files.setAttribute(file, "unix:uid", NOBODY) : file;
  }
}
