package io.corral.web;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Text;
import io.corral.impl.web.Access;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who may use the routes of {@link CorralAdmin}. Setters refuse a senseless value with an {@link
 * IllegalArgumentException} that names the option.
 */
public final class AdminOptions {
  private static final Pattern HOST = Pattern.compile("[\\w.-]+|\\[[\\p{XDigit}:.]+]");

  private @Nullable String token;
  private @Nullable String readToken;
  private List<String> hosts = List.of();

  /** No token, so that only programs on this machine are served. */
  public AdminOptions() {}

  /** A copy. */
  public AdminOptions(AdminOptions other) {
    token = other.token;
    readToken = other.readToken;
    hosts = other.hosts;
  }

  /** Reads options by their setters' names. An unknown name is refused. */
  public AdminOptions(JsonObject json) {
    Fields.of(json)
        .secret("token", this::setToken)
        .secret("readToken", this::setReadToken)
        .strings("hosts", this::setHosts)
        .refuseOthers();
  }

  /**
   * Checks that the tokens fit together. {@link CorralAdmin#router} does this too.
   *
   * @throws IllegalArgumentException naming the option at fault
   */
  public AdminOptions check() {
    if (readToken != null && token == null) {
      throw new IllegalArgumentException(
          "token is missing; readToken needs it, or callers with no token could do more");
    }
    if (readToken != null && readToken.equals(token)) {
      throw new IllegalArgumentException(
          "readToken is the same as token, and so could write; give it a value of its own");
    }
    return this;
  }

  /**
   * What callers must send as {@code Authorization: Bearer TOKEN}. Without one, requests are served
   * only on a loopback address, and never for another site's page or with a proxy's headers. A
   * proxy on the same machine connects to loopback too, and may add none, so set a token if one
   * forwards these routes.
   */
  public AdminOptions setToken(String token) {
    this.token = Access.checkToken("token", token);
    return this;
  }

  public @Nullable String getToken() {
    return token;
  }

  /** A second token, which may read but not write, invalidate or switch. */
  public AdminOptions setReadToken(String readToken) {
    this.readToken = Access.checkToken("readToken", readToken);
    return this;
  }

  public @Nullable String getReadToken() {
    return readToken;
  }

  /** The names, besides loopback's, that {@code Host} may have while there is no token. */
  public AdminOptions setHosts(List<String> hosts) {
    for (String host : hosts) {
      if (!HOST.matcher(host).matches()) {
        throw new IllegalArgumentException(
            "hosts has "
                + Text.quote(host)
                + "; write a name with no port, such as cache.internal");
      }
    }
    this.hosts = List.copyOf(hosts);
    return this;
  }

  public List<String> getHosts() {
    return hosts;
  }
}
