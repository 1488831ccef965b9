package example.catalog;

import java.util.List;
import java.util.stream.Stream;

/** The products that a shopper has looked at, the latest first. */
public record Viewed(List<String> ids) {
  static final Viewed NONE = new Viewed(List.of());

  Viewed with(String id) {
    return new Viewed(Stream.concat(Stream.of(id), ids.stream()).distinct().limit(6).toList());
  }
}
