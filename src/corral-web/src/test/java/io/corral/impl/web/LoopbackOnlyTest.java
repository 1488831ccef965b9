package io.corral.impl.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.RoutingContext;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With a stand-in for the connection, since tests listen on loopback only. */
class LoopbackOnlyTest {
  @ParameterizedTest
  @ValueSource(strings = {"192.0.2.1", "2001:db8::1"})
  void withoutATokenARequestToAnyOtherAddressIsRefused(String address) {
    assertThat(refusalAt(address)).isEqualTo("the request did not come over loopback; set token");
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.2", "::1"})
  void everyLoopbackAddressIsServed(String address) {
    assertThat(refusalAt(address)).isNull();
  }

  private static String refusalAt(String address) {
    SocketAddress local = SocketAddress.inetSocketAddress(new InetSocketAddress(address, 80));
    var connection = standIn(HttpConnection.class, Map.of("localAddress", local));
    var request =
        standIn(
            HttpServerRequest.class, Map.of("connection", connection, "method", HttpMethod.PUT));
    return new Access("", null, null, List.of())
        .refusalOf(standIn(RoutingContext.class, Map.of("request", request)));
  }

  private static <T> T standIn(Class<T> type, Map<String, Object> results) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> results.get(method.getName())));
  }
}
