package io.corral.impl.bus;

/** The replies to a {@link Dispatch}. */
sealed interface Receipt {
  /** To a survey. */
  record Ability(boolean declares, boolean loads) implements Receipt {}

  /** The errand goes on. Ask again. */
  record Working() implements Receipt {}

  /** This node cannot run it, or no longer has it. Ask another. */
  record Declined() implements Receipt {}

  /** It failed, as {@link ForwardedFailure} has written down. */
  record Unsuccessful(byte[] failure) implements Receipt {}

  /**
   * It has succeeded.
   *
   * @param size of the body
   * @param small the body if it is small, and otherwise empty
   */
  record Ready(Parcel.Label label, int size, byte[] small) implements Receipt {}

  /** To a pull. */
  record Piece(byte[] bytes) implements Receipt {}
}
