package io.corral.outbox;

import io.corral.impl.config.Durations;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.postgres.PostgresOptions;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.regex.Pattern;

/**
 * Where an outbox is, how to sign in, and whether to relay it. Setters refuse a senseless value
 * with an {@link IllegalArgumentException} that names the option.
 */
public final class OutboxOptions extends PostgresOptions<OutboxOptions> {
  /** The name goes into SQL, between double quotes. */
  private static final Pattern SCHEMA = Pattern.compile("[A-Za-z0-9_-]{1,63}");

  private String schema = "public";
  private Duration pollInterval = Duration.ofMillis(25);
  private boolean relay = true;

  /** The defaults, and no URL yet. */
  public OutboxOptions() {}

  /** A copy. */
  public OutboxOptions(OutboxOptions other) {
    super(other);
    schema = other.schema;
    pollInterval = other.pollInterval;
    relay = other.relay;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public OutboxOptions(JsonObject json) {
    read(json, "schema", "pollInterval", "relay");
    Fields.of(json)
        .string("schema", this::setSchema)
        .duration("pollInterval", this::setPollInterval)
        .flag("relay", this::setRelay);
  }

  /**
   * The schema that holds {@code corral_outbox}, in its exact letter case. The default is {@code
   * public}. Namespaces that share a database need a schema each.
   */
  public OutboxOptions setSchema(String schema) {
    Limits.refuseIf(
        !SCHEMA.matcher(schema).matches(),
        "schema is " + Text.quote(schema) + "; it must be 1 to 63 letters, digits, _ or -");
    this.schema = schema;
    return this;
  }

  public String getSchema() {
    return schema;
  }

  /**
   * How often to look for rows, and so the longest that a commit waits for this relay. The default
   * is 25ms. The backlog is measured as often, but at most once a second.
   */
  public OutboxOptions setPollInterval(Duration pollInterval) {
    this.pollInterval = Durations.atLeast("pollInterval", pollInterval, Duration.ofMillis(10));
    return this;
  }

  public Duration getPollInterval() {
    return pollInterval;
  }

  /** With false, it only measures the backlog, and changes nothing. The default is true. */
  public OutboxOptions setRelay(boolean relay) {
    this.relay = relay;
    return this;
  }

  public boolean isRelay() {
    return relay;
  }

  @Override
  public JsonObject toJson() {
    return super.toJson()
        .put("schema", schema)
        .put("pollInterval", Durations.format(pollInterval))
        .put("relay", relay);
  }
}
