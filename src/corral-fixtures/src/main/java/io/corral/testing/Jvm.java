package io.corral.testing;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The command line of another JVM like this one. */
public final class Jvm {
  /**
   * Several JVMs share a few cores, and none lives long enough to repay the optimizing compiler.
   */
  public static final List<String> OPTIONS =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms128m", "-Xmx512m");

  private Jvm() {}

  public static List<String> classpath() {
    return List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
  }

  public static List<String> command(List<String> classpath, Class<?> main, String... arguments) {
    return command(OPTIONS, classpath, main, arguments);
  }

  public static List<String> command(
      List<String> options, List<String> classpath, Class<?> main, String... arguments) {
    return command(options, classpath, main.getName(), arguments);
  }

  public static List<String> command(
      List<String> options, List<String> classpath, String main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.add("-Dcorral.checkout=" + Checkout.resolve("."));
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classpath), main));
    command.addAll(List.of(arguments));
    return command;
  }
}
