package io.corral.cluster.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A real PostgreSQL on a free loopback port, with the database and the superuser {@code postgres},
 * who signs in with SCRAM.
 */
public final class PostgresServer implements AutoCloseable {
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
  private static final int NOBODY = 65_534;

  private final Processes processes;
  private final int port = Ports.free();
  private final String password = UUID.randomUUID().toString();
  private final Path bin = findPrograms();
  private final List<String> command;

  /** Not in the run's directory, which only root may be able to reach. */
  private final Path directory;

  private Child process;

  private PostgresServer(Processes processes, String... arguments) throws IOException {
    this.processes = processes;
    directory = handOver(Files.createTempDirectory("corral-postgres"));
    Path secret = handOver(Files.writeString(directory.resolve("password"), password));
    List<String> init = commandOf(bin, directory, "initdb");
    init.addAll(List.of("-N", "-Upostgres", "-Ascram-sha-256", "-EUTF8", "--no-locale"));
    init.add("--pwfile=" + secret);
    Child initdb = processes.start("initdb-" + port, init);
    if (initdb.awaitExit() != 0) {
      throw new IllegalStateException("initdb failed:\n" + initdb.output());
    }
    command = commandOf(bin, directory, "postgres");
    command.addAll(List.of("-h", Ports.LOOPBACK, "-p", "" + port, "-k", ""));
    command.add("--dynamic_shared_memory_type=mmap");
    command.addAll(List.of(arguments));
    process = launch();
    // At SIGTERM it would wait for its clients, and killed, it would leave its shared memory
    // behind.
    processes.beforeKilling(() -> process.endWith("QUIT"));
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Starts it with any further arguments, such as {@code --fsync=off}. */
  public static PostgresServer start(Processes processes, String... arguments) {
    try {
      return new PostgresServer(processes, arguments);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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

  /** Opens a session. */
  public Psql psql() {
    return new Psql(bin.resolve("psql"), url(), password);
  }

  /** Runs pgbench to its end, and returns what it printed. */
  public String pgbench(String... arguments) throws IOException {
    List<String> all = new ArrayList<>(List.of(bin.resolve("pgbench").toString()));
    all.addAll(List.of(arguments));
    all.add(url());
    ProcessBuilder builder = new ProcessBuilder(all).redirectErrorStream(true);
    builder.environment().put("PGPASSWORD", password);
    Process pgbench = builder.start();
    String said = new String(pgbench.getInputStream().readAllBytes(), UTF_8);
    if (pgbench.onExit().join().exitValue() != 0) {
      throw new IllegalStateException("pgbench failed:\n" + said);
    }
    return said;
  }

  /** Starts one that has ended again, with the files that it left. */
  public void restart() {
    process = launch();
  }

  @Override
  public synchronized void close() {
    if (!Files.exists(directory)) {
      return;
    }
    process.endWith("QUIT");
    try (Stream<Path> files = Files.walk(directory)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Child launch() {
    Child started = processes.start("postgres-" + port, command);
    String isReady = bin.resolve("pg_isready").toString();
    started.await(
        "accepts connections",
        () -> new ProcessBuilder(isReady, "-q", "-d", url()).start().waitFor() == 0);
    return started;
  }

  private static List<String> commandOf(Path bin, Path directory, String program) {
    List<String> command = new ArrayList<>();
    if (ROOT) { // PostgreSQL refuses to run as root.
      command.addAll(
          List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    command.addAll(List.of("" + bin.resolve(program), "-D", "" + directory.resolve("data")));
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
