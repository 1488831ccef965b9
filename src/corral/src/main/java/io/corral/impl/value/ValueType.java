package io.corral.impl.value;

/**
 * Stands for the class that a cache's values are decoded to, without holding that class. A verticle
 * that is deployed again from a new class loader has another, though its name is the same.
 */
public final class ValueType {
  private volatile boolean retired;

  /** No declaration has it any more, so no copy may go on holding its objects. */
  public void retire() {
    retired = true;
  }

  boolean isRetired() {
    return retired;
  }
}
