package io.corral.spi;

import io.corral.CorralException;
import io.corral.CorralOptions;
import io.corral.ErrorCode;

/**
 * Room in the node's {@linkplain CorralOptions#setMaxMemory memory budget}, for bytes that a module
 * holds. It begins empty. Any thread may call it.
 */
public interface Reservation extends AutoCloseable {
  /** The most that it can ever hold. */
  long limit();

  /**
   * Sets how much it holds.
   *
   * @throws CorralException with {@link ErrorCode#OVERLOADED} if there is no room just now, or
   *     {@link ErrorCode#TOO_LARGE} past the limit. It then stays as it was.
   */
  void resize(long bytes);

  /** Gives the room back. A second call does nothing. */
  @Override
  void close();
}
