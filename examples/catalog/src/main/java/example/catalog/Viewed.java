package example.catalog;

import java.util.List;
import java.util.stream.Stream;

/** The products that a shopper has looked at, the latest first. */
public record Viewed(List<String> ids) {
  static final Viewed NONE = new Viewed(List.of());

  List<String> besides(String id) {
    return ids.stream().filter(other -> !other.equals(id)).toList();
  }

  Viewed with(String id) {
    return new Viewed(Stream.concat(Stream.of(id), besides(id).stream()).limit(6).toList());
  }
}
