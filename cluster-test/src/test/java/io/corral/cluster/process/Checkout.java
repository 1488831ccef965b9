package io.corral.cluster.process;

import java.nio.file.Path;

/** Only for {@code LibraryClasspathTest}, until it imports the fixture. */
public final class Checkout {
  private Checkout() {}

  public static Path resolve(String path) {
    return io.corral.testing.Checkout.resolve(path);
  }
}
