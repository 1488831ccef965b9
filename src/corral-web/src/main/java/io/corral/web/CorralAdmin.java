package io.corral.web;

import io.corral.Corral;
import io.corral.impl.web.Access;
import io.corral.impl.web.HttpApi;
import io.corral.spi.RunningNode;
import io.vertx.ext.web.Router;
import java.util.Map;

/**
 * The HTTP API and the status page, as routes that an application mounts under any path:
 *
 * <pre>{@code
 * router.route("/corral/*").subRouter(CorralAdmin.router(corral, new AdminOptions().setToken(token)));
 * }</pre>
 *
 * <p>The page is then at {@code /corral/}, and the status at {@code /corral/v1/status}. These are
 * the routes of a standalone node, without its probes and {@code /metrics}.
 */
public final class CorralAdmin {
  private CorralAdmin() {}

  /**
   * Returns a router that answers every request that reaches it. Later changes to the options do
   * not affect it.
   *
   * @throws IllegalArgumentException for options that {@link AdminOptions#check} refuses
   */
  public static Router router(Corral corral, AdminOptions options) {
    options.check();
    Access access = new Access("", options.getToken(), options.getReadToken(), options.getHosts());
    return new HttpApi(access, () -> corral)
        .router(RunningNode.of(corral).vertx(), Map.of(), Map.of());
  }
}
