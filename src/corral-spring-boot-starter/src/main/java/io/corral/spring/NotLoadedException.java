package io.corral.spring;

/** A value has a lazy part that JPA has yet to load. */
final class NotLoadedException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  NotLoadedException(String place) {
    super(
        place
            + " is lazy and not loaded, so it cannot be cached; fetch it in the query, or return a"
            + " record of what the callers need");
  }
}
