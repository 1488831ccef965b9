package io.corral.impl.coherence;

import io.corral.impl.time.Loop;

/**
 * Where a node was in the log, and when. What the origin showed from then on lacks only the changes
 * whose records come later.
 */
public record Position(View view, long pos, long at) {
  /** Any thread may call this. */
  public static Position of(Coherence coherence, Loop loop) {
    View view = coherence.view();
    return new Position(view, view.pos(), loop.now());
  }

  /** In the log's own terms, or {@link Stamp#NONE} if it means nothing in this view. */
  public Stamp stampIn(View current) {
    return view == current ? view.stampAt(pos) : Stamp.NONE;
  }

  /** Whether no record of these scopes has been applied since, not even a soft one. */
  public boolean isCurrent(View current, long[] scopes) {
    return view == current && view.isCurrent(pos, scopes);
  }
}
