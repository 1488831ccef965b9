package io.corral.impl.tls;

import static java.util.Objects.requireNonNullElse;

import io.corral.impl.config.Hosts;
import io.netty.handler.ssl.util.SimpleTrustManagerFactory;
import io.netty.util.NetUtil;
import io.vertx.core.Vertx;
import io.vertx.core.net.TrustOptions;
import java.net.InetAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import javax.net.ssl.ManagerFactoryParameters;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Checks a server's certificate as the JDK does, and also for a name such as {@code shop_redis},
 * for which the JDK refuses every certificate. Such a name must be among the certificate's own.
 *
 * <p>It can also let a server be known by any of several hosts.
 */
public final class HostCheck extends X509ExtendedTrustManager {
  private static final Integer DNS_NAME = 2;
  private static final Integer IP_ADDRESS = 7;

  private final X509ExtendedTrustManager authorities;
  private final @Nullable String host;
  private final List<String> anyOf;

  private HostCheck(
      X509ExtendedTrustManager authorities, @Nullable String host, List<String> anyOf) {
    this.authorities = authorities;
    this.host = host;
    this.anyOf = anyOf;
  }

  /**
   * For one of the JDK's clients.
   *
   * @param authorities null for the JVM's
   * @param host the server's name, if the client is only given its address
   */
  public static HostCheck of(@Nullable TrustManagerFactory authorities, @Nullable String host)
      throws GeneralSecurityException {
    TrustManagerFactory factory = authorities;
    if (factory == null) {
      factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init((KeyStore) null);
    }
    return new HostCheck((X509ExtendedTrustManager) factory.getTrustManagers()[0], host, List.of());
  }

  /** The same for one of Vert.x's, which reads the authorities when it first needs them. */
  public static TrustOptions around(@Nullable TrustOptions authorities, @Nullable String host) {
    return new Options(authorities, host, List.of());
  }

  /**
   * Takes a certificate that holds one of these names or addresses. Turn the client's own check of
   * the host off, since this takes its place.
   */
  public static TrustOptions forAnyOf(@Nullable TrustOptions authorities, List<String> hosts) {
    if (hosts.isEmpty()) {
      throw new IllegalArgumentException("a certificate must be checked against some host");
    }
    return new Options(authorities, null, List.copyOf(hosts));
  }

  private record Options(
      @Nullable TrustOptions authorities, @Nullable String host, List<String> anyOf)
      implements TrustOptions {
    @Override
    public TrustOptions copy() {
      return this;
    }

    @Override
    public TrustManagerFactory getTrustManagerFactory(Vertx vertx) throws Exception {
      TrustManagerFactory given =
          authorities == null ? null : authorities.getTrustManagerFactory(vertx);
      return new CheckingFactory(new HostCheck(of(given, host).authorities, host, anyOf));
    }

    @Override
    public Function<String, TrustManager @Nullable []> trustManagerMapper(Vertx vertx) {
      return anyName -> null;
    }
  }

  /** Not {@code TrustOptions.wrap}, which needs SLF4J, though Vert.x does not bring that. */
  private static final class CheckingFactory extends SimpleTrustManagerFactory {
    private final HostCheck check;

    CheckingFactory(HostCheck check) {
      this.check = check;
    }

    @Override
    protected void engineInit(KeyStore unused) {}

    @Override
    protected void engineInit(ManagerFactoryParameters unused) {}

    @Override
    protected TrustManager[] engineGetTrustManagers() {
      return new TrustManager[] {check};
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    if (!anyOf.isEmpty()) {
      authorities.checkServerTrusted(chain, authType, engine);
      checkHosts(chain[0], anyOf);
      return;
    }
    String name = host == null ? engine.getPeerHost() : host;
    if (name == null || Hosts.fitsInUri(name)) {
      authorities.checkServerTrusted(chain, authType, engine);
      return;
    }
    authorities.checkServerTrusted(chain, authType);
    checkHosts(chain[0], List.of(name));
  }

  private static void checkHosts(X509Certificate certificate, List<String> hosts)
      throws CertificateException {
    Collection<List<?>> names =
        requireNonNullElse(certificate.getSubjectAlternativeNames(), List.of());
    if (names.stream().noneMatch(own -> hosts.stream().anyMatch(host -> matches(own, host)))) {
      throw new CertificateException(
          "No subject alternative name matching " + String.join(" or ", hosts) + " found");
    }
  }

  private static boolean matches(List<?> own, String host) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
    return address == null
        ? DNS_NAME.equals(own.get(0)) && covers((String) own.get(1), host)
        : IP_ADDRESS.equals(own.get(0))
            && address.equals(NetUtil.createInetAddressFromIpAddressString((String) own.get(1)));
  }

  /** A wildcard stands for the whole first label, and no more. */
  private static boolean covers(String pattern, String name) {
    String relative = name.replaceFirst("\\.$", "");
    return pattern.equalsIgnoreCase(relative)
        || pattern.equalsIgnoreCase(relative.replaceFirst("^[^.]+\\.", "*."));
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return authorities.getAcceptedIssuers();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw otherUse();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw otherUse();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    throw otherUse();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw otherUse();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw otherUse();
  }

  private static CertificateException otherUse() {
    return new CertificateException("only a client's SSLEngine can use this check");
  }
}
