package io.corral.impl.tls;

import static java.util.Objects.requireNonNullElse;

import io.corral.impl.config.Hosts;
import io.netty.handler.ssl.util.SimpleTrustManagerFactory;
import io.vertx.core.Vertx;
import io.vertx.core.net.TrustOptions;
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
 */
public final class HostCheck extends X509ExtendedTrustManager {
  private static final Integer DNS_NAME = 2;

  private final X509ExtendedTrustManager authorities;
  private final @Nullable String host;

  private HostCheck(X509ExtendedTrustManager authorities, @Nullable String host) {
    this.authorities = authorities;
    this.host = host;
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
    return new HostCheck((X509ExtendedTrustManager) factory.getTrustManagers()[0], host);
  }

  /** The same for one of Vert.x's, which reads the authorities when it first needs them. */
  public static TrustOptions around(@Nullable TrustOptions authorities, @Nullable String host) {
    return new Options(authorities, host);
  }

  private record Options(@Nullable TrustOptions authorities, @Nullable String host)
      implements TrustOptions {
    @Override
    public TrustOptions copy() {
      return this;
    }

    @Override
    public TrustManagerFactory getTrustManagerFactory(Vertx vertx) throws Exception {
      TrustManagerFactory given =
          authorities == null ? null : authorities.getTrustManagerFactory(vertx);
      return new Factory(of(given, host));
    }

    @Override
    public Function<String, TrustManager @Nullable []> trustManagerMapper(Vertx vertx) {
      return anyName -> null;
    }
  }

  /** Not {@code TrustOptions.wrap}, which needs SLF4J, though Vert.x does not bring that. */
  private static final class Factory extends SimpleTrustManagerFactory {
    private final HostCheck check;

    Factory(HostCheck check) {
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
    String name = host == null ? engine.getPeerHost() : host;
    if (name == null || Hosts.fitsInUri(name)) {
      authorities.checkServerTrusted(chain, authType, engine);
      return;
    }
    authorities.checkServerTrusted(chain, authType);
    Collection<List<?>> names =
        requireNonNullElse(chain[0].getSubjectAlternativeNames(), List.of());
    if (names.stream()
        .noneMatch(own -> DNS_NAME.equals(own.get(0)) && covers((String) own.get(1), name))) {
      throw new CertificateException("No subject alternative DNS name matching " + name + " found");
    }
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
