package io.corral.testing;

import java.nio.file.Path;

/** The checkout that this code was built from, named by the property {@code corral.checkout}. */
public final class Checkout {
  private Checkout() {}

  public static Path resolve(String path) {
    return Path.of(System.getProperty("corral.checkout", "."), path).toAbsolutePath().normalize();
  }
}
