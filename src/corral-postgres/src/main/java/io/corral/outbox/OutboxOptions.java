package io.corral.outbox;

import io.corral.impl.config.Durations;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Secrets;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where an outbox is, how to sign in, and whether to relay it. Setters refuse a senseless value
 * with an {@link IllegalArgumentException} that names the option.
 */
public final class OutboxOptions {
  /** The name goes into SQL, between double quotes. */
  private static final Pattern SCHEMA = Pattern.compile("[A-Za-z0-9_-]{1,63}");

  private @Nullable String url;
  private @Nullable String user;
  private @Nullable String password;
  private String schema = "public";
  private boolean tls;
  private @Nullable String caFile;
  private @Nullable String certFile;
  private @Nullable String keyFile;
  private Duration pollInterval = Duration.ofMillis(25);
  private boolean relay = true;

  /** The defaults, and no URL yet. */
  public OutboxOptions() {}

  /** A copy. */
  public OutboxOptions(OutboxOptions other) {
    url = other.url;
    user = other.user;
    password = other.password;
    schema = other.schema;
    tls = other.tls;
    caFile = other.caFile;
    certFile = other.certFile;
    keyFile = other.keyFile;
    pollInterval = other.pollInterval;
    relay = other.relay;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public OutboxOptions(JsonObject json) {
    Fields.of(json)
        .secret("url", this::setUrl)
        .string("user", this::setUser)
        .secret("password", this::setPassword)
        .string("schema", this::setSchema)
        .flag("tls", this::setTls)
        .string("caFile", this::setCaFile)
        .string("certFile", this::setCertFile)
        .string("keyFile", this::setKeyFile)
        .duration("pollInterval", this::setPollInterval)
        .flag("relay", this::setRelay)
        .refuseOthers();
  }

  /**
   * Checks what no single setter can: that required options are set, and that they fit together.
   * Deploying a relay does this too.
   *
   * @throws IllegalArgumentException naming the first option at fault
   */
  public OutboxOptions check() {
    refuseIf(url == null, "url is missing; give one such as postgresql://user@host:5432/database");
    refuseIf(user == null, "user is missing; give it, or put it in the url");
    refuseIf((certFile == null) != (keyFile == null), "certFile and keyFile go together; set both");
    refuseIf(
        !tls && (caFile != null || certFile != null),
        "tls is off, though other options use it; set it to true");
    return this;
  }

  private static void refuseIf(boolean fault, String message) {
    if (fault) {
      throw new IllegalArgumentException(message);
    }
  }

  /**
   * The primary, as {@code postgresql://[user[:password]@]host[:port]/database}. A user and
   * password in it are taken out, and set as if by their setters.
   */
  public OutboxOptions setUrl(String url) {
    PostgresUrl parsed = PostgresUrl.parse(url);
    this.url = parsed.toString();
    user = parsed.user() != null ? parsed.user() : user;
    password = parsed.password() != null ? parsed.password() : password;
    return this;
  }

  /** The URL, without user or password. */
  public @Nullable String getUrl() {
    return url;
  }

  /** The role that signs in. It is required, here or in the URL. */
  public OutboxOptions setUser(String user) {
    this.user = Limits.notBlank("user", user);
    return this;
  }

  public @Nullable String getUser() {
    return user;
  }

  /** The password, as it is: nothing in it needs escaping. */
  public OutboxOptions setPassword(String password) {
    this.password = Limits.notBlank("password", password);
    return this;
  }

  public @Nullable String getPassword() {
    return password;
  }

  /**
   * The schema that holds {@code corral_outbox}, in its exact letter case. The default is {@code
   * public}. Namespaces that share a database need a schema each.
   */
  public OutboxOptions setSchema(String schema) {
    refuseIf(
        !SCHEMA.matcher(schema).matches(),
        "schema is " + Text.quote(schema) + "; it must be 1 to 63 letters, digits, _ or -");
    this.schema = schema;
    return this;
  }

  public String getSchema() {
    return schema;
  }

  /**
   * Whether to insist on TLS, and verify the server's certificate and name, as {@code
   * sslmode=verify-full} does. The default is false, which is no TLS.
   */
  public OutboxOptions setTls(boolean tls) {
    this.tls = tls;
    return this;
  }

  public boolean isTls() {
    return tls;
  }

  /** A PEM file of the authorities to trust for TLS, instead of the JVM's. */
  public OutboxOptions setCaFile(String caFile) {
    this.caFile = Limits.path("caFile", caFile);
    return this;
  }

  public @Nullable String getCaFile() {
    return caFile;
  }

  /** A PEM file of this relay's certificate, for a server that asks for one. */
  public OutboxOptions setCertFile(String certFile) {
    this.certFile = Limits.path("certFile", certFile);
    return this;
  }

  public @Nullable String getCertFile() {
    return certFile;
  }

  /** A PEM file of the private key that goes with {@link #setCertFile}. */
  public OutboxOptions setKeyFile(String keyFile) {
    this.keyFile = Limits.path("keyFile", keyFile);
    return this;
  }

  public @Nullable String getKeyFile() {
    return keyFile;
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

  /** These options, defaults included and the password masked. */
  public JsonObject toJson() {
    JsonObject json =
        new JsonObject()
            .put("url", url)
            .put("user", user)
            .put("password", password == null ? null : Secrets.MASK)
            .put("schema", schema)
            .put("tls", tls)
            .put("caFile", caFile)
            .put("certFile", certFile)
            .put("keyFile", keyFile)
            .put("pollInterval", Durations.format(pollInterval))
            .put("relay", relay);
    json.getMap().values().removeIf(Objects::isNull);
    return json;
  }
}
