package io.corral.edge;

import io.corral.impl.config.BaseUrl;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.vertx.core.json.JsonObject;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One item of the option {@code edges}, which has the fields of its type. */
final class EdgeSettings {
  private enum EdgeType {
    VARNISH,
    FASTLY,
    CLOUDFLARE,
    NGINX
  }

  private static final Pattern ID = Pattern.compile("[\\w-]{1,64}");
  private static final Pattern TOKEN = Pattern.compile("[!-~]{1,1024}");

  private @Nullable EdgeType type;
  private String url = "";
  private String id = "";
  private String token = "";
  private int callsPerMinute;

  private EdgeSettings() {}

  static Edge read(JsonObject json) {
    EdgeSettings settings = new EdgeSettings();
    Fields fields = Fields.of(json).choice("type", EdgeType.class, type -> settings.type = type);
    if (settings.type == null) {
      throw new IllegalArgumentException(
          "type is missing; it must be varnish, fastly, cloudflare or nginx");
    }
    return switch (settings.type) {
      case VARNISH -> {
        fields.secret("url", settings::setUrl).require("url");
        yield new Varnish(settings.url);
      }
      case FASTLY -> new Fastly(settings.readApi(fields, "serviceId", Fastly.API));
      case CLOUDFLARE -> new Cloudflare(settings.readApi(fields, "zoneId", Cloudflare.API));
      case NGINX -> {
        fields.refuseOthers();
        yield new Nginx();
      }
    };
  }

  private CdnAccount readApi(Fields fields, String idName, String usualUrl) {
    url = usualUrl;
    fields
        .secret("url", this::setUrl)
        .secret(idName, given -> id = check(idName, given, ID, "letters and digits"))
        .secret(
            "token",
            given -> token = check("token", given, TOKEN, "ASCII, with no space or line break"))
        .integer(
            "callsPerMinute",
            calls -> callsPerMinute = Limits.between("callsPerMinute", calls, 1, 60_000))
        .require(idName)
        .require("token");
    return new CdnAccount(BaseUrl.withoutLastSlashes(url), idName, id, token, callsPerMinute);
  }

  private void setUrl(String given) {
    url = check("url", given, BaseUrl.FORM, "like http://127.0.0.1:6081, with no user or query");
    Limits.between("url port", BaseUrl.portOf(url), -1, 65_535);
  }

  /** The value is never shown: it may be a secret in the wrong place. */
  private static String check(String name, String value, Pattern form, String expected) {
    if (!form.matcher(value).matches()) {
      throw new IllegalArgumentException(name + " must be " + expected);
    }
    return value;
  }
}
