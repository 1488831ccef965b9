package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Secrets;
import io.corral.impl.config.UrlTemplate;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;

/** A loader that is not Java code in this JVM: an event-bus address or a URL. */
public sealed interface LoaderOptions {

  /** Loads by sending {@code {cache, key}} with the action {@code load} to this address. */
  static LoaderOptions address(String address) {
    return new Address(address);
  }

  /** Loads with a GET of this URL, in which {@code {key}} stands for the percent-encoded key. */
  static LoaderOptions url(String url) {
    return new Url(url, Map.of());
  }

  /** Like {@link #url(String)}, with headers for every request. */
  static LoaderOptions url(String url, Map<String, String> headers) {
    return new Url(url, headers);
  }

  /** Reads {@code {address}} or {@code {url, headers}}. */
  static LoaderOptions fromJson(JsonObject json) {
    Map<String, String> given = new HashMap<>();
    Map<String, String> headers = new HashMap<>();
    Fields.of(json)
        .string("address", address -> given.put("address", address))
        .string("url", url -> given.put("url", Secrets.unmasked("url", url)))
        .object("headers", byName -> headers.putAll(Fields.of(byName).asSecrets()))
        .refuseOthers();
    String address = given.get("address");
    String url = given.get("url");
    if (address == null && url == null) {
      throw new IllegalArgumentException("url is missing; give a url or an address");
    }
    if (address != null && (url != null || !headers.isEmpty())) {
      throw new IllegalArgumentException("address does not go with url or headers; choose one");
    }
    return url == null ? address(requireNonNull(address)) : url(url, headers);
  }

  /** These options, with header values and the URL's query masked, since they may be secrets. */
  JsonObject toJson();

  /** See {@link LoaderOptions#address(String)}. */
  record Address(String address) implements LoaderOptions {
    public Address {
      Limits.notBlank("address", address);
    }

    @Override
    public JsonObject toJson() {
      return JsonObject.of("address", address);
    }
  }

  /** See {@link LoaderOptions#url(String, Map)}. */
  record Url(String url, Map<String, String> headers) implements LoaderOptions {
    public Url {
      UrlTemplate.check(url);
      headers.forEach(UrlTemplate::checkHeader);
      headers = Map.copyOf(headers);
    }

    @Override
    public JsonObject toJson() {
      JsonObject masked = new JsonObject();
      new TreeSet<>(headers.keySet()).forEach(name -> masked.put(name, Secrets.MASK));
      return JsonObject.of("url", UrlTemplate.masked(url), "headers", masked);
    }

    @Override
    public String toString() {
      return toJson().encode();
    }
  }
}
