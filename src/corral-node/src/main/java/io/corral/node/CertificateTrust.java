package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.impl.config.BaseUrl;
import io.corral.impl.config.Hosts;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.tls.HostCheck;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Whose certificates a command accepts. The node's name is always checked. */
final class CertificateTrust {
  private static final int MOST_BYTES = (int) (4 * Sizes.MB);

  private CertificateTrust() {}

  static SSLContext of(String url, @Nullable Path caFile) {
    boolean secure = url.startsWith("https:");
    if (!secure && caFile != null) {
      throw new IllegalArgumentException(
          "--ca-file is given, but the URL is " + url + "; use https");
    }
    try {
      String host = BaseUrl.hostOf(url);
      if (secure && caFile == null && Hosts.fitsInUri(host)) {
        return SSLContext.getDefault();
      }
      SSLContext context = SSLContext.getInstance("TLS");
      // The HTTP client wants a context even for http, and the default one is slow to load.
      context.init(
          null,
          secure
              ? new TrustManager[] {HostCheck.of(caFile == null ? null : trusting(caFile), host)}
              : new TrustManager[0],
          null);
      return context;
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          (caFile == null ? "TLS" : "--ca-file " + caFile) + " cannot be used: " + Text.reason(e),
          e);
    }
  }

  private static TrustManagerFactory trusting(Path caFile)
      throws GeneralSecurityException, IOException {
    String pem = TextFile.read(caFile, MOST_BYTES);
    if (!pem.contains("-----BEGIN CERTIFICATE-----")) {
      throw new IllegalArgumentException("it holds no certificate in PEM");
    }
    KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
    authorities.load(null, null);
    for (Certificate authority :
        CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))) {
      authorities.setCertificateEntry("ca" + authorities.size(), authority);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(authorities);
    return factory;
  }
}
