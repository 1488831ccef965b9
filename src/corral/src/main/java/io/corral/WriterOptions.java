package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Sizes;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where and when a cache writes. Without an address or a URL, it is for a Java {@link Writer}. */
public final class WriterOptions {
  private final @Nullable LoaderOptions target;
  private WriteMode mode = WriteMode.THROUGH;
  private int batchSize = 100;
  private int maxBacklog = 100_000;
  private long maxBacklogSize = 256 * Sizes.MB;

  /** The defaults, for a Java writer. */
  public WriterOptions() {
    target = null;
  }

  /** A copy. */
  public WriterOptions(WriterOptions other) {
    target = other.target;
    mode = other.mode;
    batchSize = other.batchSize;
    maxBacklog = other.maxBacklog;
    maxBacklogSize = other.maxBacklogSize;
  }

  /** Reads {@code {address}} or {@code {url, headers}}, and the options by their setters' names. */
  public WriterOptions(JsonObject json) {
    String[] ofTarget = {"address", "url", "headers"};
    Fields.of(json)
        .skip(ofTarget)
        .choice("mode", WriteMode.class, this::setMode)
        .integer("batchSize", this::setBatchSize)
        .integer("maxBacklog", this::setMaxBacklog)
        .size("maxBacklogSize", this::setMaxBacklogSize)
        .refuseOthers();
    JsonObject named = json.copy();
    named.fieldNames().retainAll(List.of(ofTarget));
    target = named.isEmpty() ? null : LoaderOptions.fromJson(named);
  }

  private WriterOptions(LoaderOptions target) {
    this.target = target;
  }

  /** Writes by sending {@code {cache, writes}} with the action {@code write} to this address. */
  public static WriterOptions address(String address) {
    return new WriterOptions(LoaderOptions.address(address));
  }

  /** Writes with a PUT or DELETE of this URL, in which {@code {key}} stands for the key. */
  public static WriterOptions url(String url) {
    return url(url, Map.of());
  }

  /** Like {@link #url(String)}, with headers for every request. */
  public static WriterOptions url(String url, Map<String, String> headers) {
    return new WriterOptions(LoaderOptions.url(url, headers));
  }

  /** The address or URL, which has the form of a loader's. Null for a Java writer. */
  public @Nullable LoaderOptions getTarget() {
    return target;
  }

  /** The default is write-through. */
  public WriterOptions setMode(WriteMode mode) {
    this.mode = requireNonNull(mode, "mode");
    return this;
  }

  public WriteMode getMode() {
    return mode;
  }

  /** The most writes that write-behind gives the origin at once. The default is 100. */
  public WriterOptions setBatchSize(int writes) {
    this.batchSize = Limits.between("batchSize", writes, 1, 1000);
    return this;
  }

  public int getBatchSize() {
    return batchSize;
  }

  /**
   * How many writes may be queued, dead letters included, before more fail with {@link
   * ErrorCode#OVERLOADED}. The default is 100,000.
   */
  public WriterOptions setMaxBacklog(int writes) {
    this.maxBacklog = Limits.between("maxBacklog", writes, 1, 100_000_000);
    return this;
  }

  public int getMaxBacklog() {
    return maxBacklog;
  }

  /** The same bound, in bytes of keys and values. The default is 256MB. */
  public WriterOptions setMaxBacklogSize(long bytes) {
    this.maxBacklogSize = Sizes.upTo("maxBacklogSize", bytes, 1024 * Sizes.GB);
    return this;
  }

  public long getMaxBacklogSize() {
    return maxBacklogSize;
  }

  /** These options, defaults included and secrets masked. */
  public JsonObject toJson() {
    return (target == null ? new JsonObject() : target.toJson())
        .put("mode", Fields.spelling(mode))
        .put("batchSize", batchSize)
        .put("maxBacklog", maxBacklog)
        .put("maxBacklogSize", Sizes.format(maxBacklogSize));
  }
}
