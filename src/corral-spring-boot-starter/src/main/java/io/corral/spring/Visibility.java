package io.corral.spring;

import io.corral.spi.LogPosition;
import org.jspecify.annotations.Nullable;

/**
 * What a method would see of the database if it ran now.
 *
 * @param mayBeUncommitted also if nobody knows how old that is
 * @param asOf set if it may see committed rows as they were then
 */
record Visibility(boolean mayBeUncommitted, @Nullable LogPosition asOf) {
  static final Visibility LATEST = new Visibility(false, null);
  static final Visibility PRIVATE = new Visibility(true, null);

  static Visibility since(@Nullable LogPosition position) {
    return position == null ? PRIVATE : new Visibility(false, position);
  }
}
