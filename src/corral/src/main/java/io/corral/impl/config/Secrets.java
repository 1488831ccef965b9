package io.corral.impl.config;

/** How a secret looks wherever options are shown. */
public final class Secrets {
  public static final String MASK = "<masked>";

  private Secrets() {}

  /** Refuses a value that came out of {@code toJson()}, rather than signing in with the mask. */
  public static String unmasked(String name, String value) {
    if (value.contains(MASK)) {
      throw new IllegalArgumentException(name + " was masked by toJson(); give the real value");
    }
    return value;
  }

  /** A secret cannot be had just now. The message says why, and is safe to show. */
  public static final class Unavailable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Unavailable(String message) {
      super(message, null, false, false);
    }
  }
}
