package io.corral.impl.event;

import io.corral.impl.value.Answer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One call's place in its caller's trace. Any thread may call it. */
public interface TraceSpan {
  /** That of a call which is in no trace. */
  TraceSpan NONE = new TraceSpan() {};

  /** Begins the span of a step of this call. */
  default TraceSpan child(String operation, List<String> keys) {
    return this;
  }

  /** Makes it the parent of the spans that begin on the calling context. */
  default void enter() {}

  /** The headers that carry it to another service. */
  default Map<String, String> headers() {
    return Map.of();
  }

  /** What any node needs to link to it, or an empty text. */
  default String id() {
    return "";
  }

  /** This call has waited for the one with that id, unless the id is empty or its own. */
  default void link(String id) {}

  default void onAnswer(Answer answer) {}

  /** With null for a success. */
  default void end(@Nullable Throwable failure) {}
}
