package io.corral.postgres;

import static io.corral.impl.config.Limits.refuseIf;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Secrets;
import io.corral.impl.postgres.PostgresUrl;
import io.vertx.core.json.JsonObject;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where PostgreSQL is, and how to sign in. Setters refuse a senseless value with an {@link
 * IllegalArgumentException} that names the option.
 *
 * @param <T> the class of options that has these among its own
 */
public abstract class PostgresOptions<T extends PostgresOptions<T>> {
  private @Nullable String url;
  private @Nullable String user;
  private @Nullable String password;
  private boolean tls;
  private @Nullable String caFile;
  private @Nullable String certFile;
  private @Nullable String keyFile;

  /** No URL yet, and no TLS. */
  protected PostgresOptions() {}

  /** A copy. */
  protected PostgresOptions(PostgresOptions<?> other) {
    url = other.url;
    user = other.user;
    password = other.password;
    tls = other.tls;
    caFile = other.caFile;
    certFile = other.certFile;
    keyFile = other.keyFile;
  }

  /** Reads these options by their setters' names, and refuses any name but those and the others. */
  protected final void read(JsonObject json, String... others) {
    Fields.of(json)
        .secret("url", this::setUrl)
        .string("user", this::setUser)
        .secret("password", this::setPassword)
        .flag("tls", this::setTls)
        .string("caFile", this::setCaFile)
        .string("certFile", this::setCertFile)
        .string("keyFile", this::setKeyFile)
        .skip(others)
        .refuseOthers();
  }

  /**
   * Checks what no single setter can: that required options are set, and that they fit together.
   * Deploying does this too.
   *
   * @throws IllegalArgumentException naming the first option at fault
   */
  public T check() {
    refuseIf(url == null, "url is missing; give one such as postgresql://user@host:5432/database");
    refuseIf(user == null, "user is missing; give it, or put it in the url");
    refuseIf((certFile == null) != (keyFile == null), "certFile and keyFile go together; set both");
    refuseIf(
        !tls && (caFile != null || certFile != null),
        "tls is off, though other options use it; set it to true");
    return self();
  }

  /**
   * The primary, as {@code postgresql://[user[:password]@]host[:port]/database}. A user and
   * password in it are taken out, and set as if by their setters.
   */
  public final T setUrl(String url) {
    PostgresUrl parsed = PostgresUrl.parse(url);
    this.url = parsed.toString();
    user = parsed.user() != null ? parsed.user() : user;
    password = parsed.password() != null ? parsed.password() : password;
    return self();
  }

  /** The URL, without user or password. */
  public final @Nullable String getUrl() {
    return url;
  }

  /** The role that signs in. It is required, here or in the URL. */
  public final T setUser(String user) {
    this.user = Limits.notBlank("user", user);
    return self();
  }

  public final @Nullable String getUser() {
    return user;
  }

  /** The password, as it is: nothing in it needs escaping. */
  public final T setPassword(String password) {
    this.password = Limits.notBlank("password", password);
    return self();
  }

  public final @Nullable String getPassword() {
    return password;
  }

  /**
   * Whether to insist on TLS, and verify the server's certificate and name, as {@code
   * sslmode=verify-full} does. The default is false, which is no TLS.
   */
  public final T setTls(boolean tls) {
    this.tls = tls;
    return self();
  }

  public final boolean isTls() {
    return tls;
  }

  /** A PEM file of the authorities to trust for TLS, instead of the JVM's. */
  public final T setCaFile(String caFile) {
    this.caFile = Limits.path("caFile", caFile);
    return self();
  }

  public final @Nullable String getCaFile() {
    return caFile;
  }

  /** A PEM file of this client's certificate, for a server that asks for one. */
  public final T setCertFile(String certFile) {
    this.certFile = Limits.path("certFile", certFile);
    return self();
  }

  public final @Nullable String getCertFile() {
    return certFile;
  }

  /** A PEM file of the private key that goes with {@link #setCertFile}. */
  public final T setKeyFile(String keyFile) {
    this.keyFile = Limits.path("keyFile", keyFile);
    return self();
  }

  public final @Nullable String getKeyFile() {
    return keyFile;
  }

  /** These options, defaults included and the password masked. */
  public JsonObject toJson() {
    JsonObject json =
        new JsonObject()
            .put("url", url)
            .put("user", user)
            .put("password", password == null ? null : Secrets.MASK)
            .put("tls", tls)
            .put("caFile", caFile)
            .put("certFile", certFile)
            .put("keyFile", keyFile);
    json.getMap().values().removeIf(Objects::isNull);
    return json;
  }

  @SuppressWarnings("unchecked") // A subclass names itself as T.
  private T self() {
    return (T) this;
  }
}
