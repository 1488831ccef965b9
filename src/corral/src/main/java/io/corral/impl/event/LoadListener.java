package io.corral.impl.event;

/** Is told, on the loop, how one call of a loader goes. */
public interface LoadListener {
  /** It must wait for a permit. */
  void onQueued();

  void onBegun();

  /** With whether the origin had a value for any of the keys. */
  void onLoaded(boolean found);

  /** It has failed, or has been given up before it began. */
  void onFailed(Throwable failure);
}
