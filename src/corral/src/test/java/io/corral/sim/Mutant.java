package io.corral.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * The simulation and the protocol, loaded afresh with one safeguard removed from the source.
 *
 * @param run the kind of run whose seeds reach the code
 */
record Mutant(String file, String code, String without, Class<?> run) {
  private static final int MOST_SEEDS = 20_000;

  /** The name of the story, or the seed, that broke a promise. */
  record Catch(String by, String failure) {}

  /** Plays the likely story or seed, then all stories, then seeds, until one breaks a promise. */
  Optional<Catch> hunt(String likely, Path classes) throws Exception {
    compile(classes);
    List<URL> urls = new ArrayList<>(List.of(classes.toUri().toURL()));
    for (String path : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      urls.add(Path.of(path).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(urls.toArray(URL[]::new), new WithoutCorral())) {
      Method story = loader.loadClass(Stories.class.getName()).getMethod("failureOf", String.class);
      Class<?> seeded = loader.loadClass(run.getName());
      Method of = seeded.getMethod("of", long.class);
      Method failure = seeded.getMethod("failure");
      List<String> trials = new ArrayList<>(Stories.names());
      IntStream.rangeClosed(1, MOST_SEEDS).forEach(seed -> trials.add("" + seed));
      if (trials.remove(likely)) {
        trials.add(0, likely);
      }
      for (String trial : trials) {
        Object outcome =
            Character.isDigit(trial.charAt(0))
                ? failure.invoke(of.invoke(null, Long.parseLong(trial)))
                : story.invoke(null, trial);
        if (outcome instanceof String broken) {
          return Optional.of(new Catch(trial, broken));
        }
      }
    }
    return Optional.empty();
  }

  private void compile(Path classes) throws IOException {
    String name = file + ".java";
    String source;
    try (Stream<Path> files = Files.walk(Path.of("src"))) {
      source = Files.readString(files.filter(path -> path.endsWith(name)).findAny().orElseThrow());
    }
    Pattern pattern =
        Pattern.compile(
            code.chars()
                .filter(c -> c != ' ')
                .mapToObj(c -> Pattern.quote(Character.toString(c)))
                .collect(Collectors.joining("\\s*")));
    assertThat(pattern.matcher(source).results()).as("places of %s in %s", code, name).hasSize(1);
    Path edited =
        Files.writeString(
            classes.resolve(name),
            pattern.matcher(source).replaceFirst(Matcher.quoteReplacement(without)));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                errors,
                "-proc:none",
                "-encoding",
                "UTF-8",
                "-d",
                classes.toString(),
                edited.toString());
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  /** Gives the libraries, and makes its child load Corral's classes itself. */
  private static final class WithoutCorral extends ClassLoader {
    WithoutCorral() {
      super(Mutant.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith("io.corral.")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }
  }
}
