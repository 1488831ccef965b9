package io.corral.impl.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Codec;
import java.io.ByteArrayOutputStream;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import javax.tools.ToolProvider;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rule for values, on classes that are made up and compiled here. */
@Tag("slow")
class GeneratedClassesTest {
  @TempDir Path folder;

  /** {@code -Dseeds=100} tries more. */
  static LongStream seeds() {
    return LongStream.rangeClosed(1, Integer.getInteger("seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyValueComesBackEqualFieldByField(long seed) throws Exception {
    try (URLClassLoader loader = compile(new ClassGenerator(seed).generate(50, 4))) {
      assertThat(roundTrips(loader)).isEqualTo(200);
    }
  }

  @Test
  void codecsLetTheirClassesBeUnloaded() throws Exception {
    WeakReference<ClassLoader> loader = useAndDrop();

    Awaitility.await()
        .until(
            () -> {
              System.gc();
              return loader.get() == null;
            });
  }

  private WeakReference<ClassLoader> useAndDrop() throws Exception {
    try (URLClassLoader loader = compile(new ClassGenerator(0).generate(20, 2))) {
      roundTrips(loader);
      return new WeakReference<>(loader);
    }
  }

  private static int roundTrips(ClassLoader loader) throws Exception {
    Object[] samples = (Object[]) loader.loadClass("Made").getMethod("samples").invoke(null);
    for (int i = 0; i < samples.length; i += 2) {
      Codec<Object> codec = Codecs.json((Class<?>) samples[i]);
      Object value = samples[i + 1];
      RoundTrip.assertSame(codec, value);
      RoundTrip.assertStoredAsWithoutASnapshot(codec, () -> value);
    }
    return samples.length / 2;
  }

  private URLClassLoader compile(String source) throws Exception {
    Path file = Files.writeString(folder.resolve("Made.java"), source);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-proc:none", file.toString());
    assertThat(status).as("%s", errors).isZero();
    return new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
  }
}
