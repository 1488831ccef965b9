package io.corral.node;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A node in a JVM of its own, which knows only the names in its directory's file {@code hosts}. */
final class NodeProcess implements AutoCloseable {
  private final Path output;
  private final Process process;

  NodeProcess(Path directory, String name, String yaml) throws IOException {
    this(
        directory,
        name,
        List.of("node", Files.writeString(directory.resolve(name + ".yaml"), yaml).toString()));
  }

  /** Any other command. */
  NodeProcess(Path directory, String name, List<String> arguments) throws IOException {
    Path uncached =
        Files.writeString(
            directory.resolve(name + ".security"),
            "networkaddress.cache.ttl=0\nnetworkaddress.cache.negative.ttl=0\n");
    output = directory.resolve(name + ".log");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-Djdk.net.hosts.file=" + directory.resolve("hosts"),
            "-Dvertx.disableDnsResolver=true",
            "-Djava.security.properties=" + uncached,
            "-cp",
            classPath(),
            Main.class.getName()));
    command.addAll(arguments);
    process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  /** Without SLF4J, which only a test library brings, and so a node's jar lacks. */
  static String classPath() {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getProperty("java.class.path"))
        .filter(entry -> !entry.contains("slf4j-api"))
        .collect(joining(File.pathSeparator));
  }

  /** Standard output and standard error so far. */
  String output() throws IOException {
    return Files.readString(output);
  }

  void awaitOutput(String text) {
    Await.until(
        () -> {
          if (!process.isAlive() && !output().contains(text)) {
            throw new IllegalStateException(output());
          }
          assertThat(output()).contains(text);
        });
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
