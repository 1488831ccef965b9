package io.corral.impl.tls;

import io.corral.impl.config.Text;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * A node's certificate and key. Left to itself, a server starts with a key that does not fit or a
 * certificate that has expired, and then fails every handshake without a word. Here each fault is
 * an {@link IllegalArgumentException} that starts with the option's name.
 */
public final class Identity {
  private final PemFile certFile;
  private final PemKeyCertOptions keyCert;
  private final X509Certificate[] chain;

  /** Reads {@code certFile} and {@code keyFile}, which blocks. */
  public Identity(@Nullable String certPath, @Nullable String keyPath) {
    certFile = new PemFile("certFile", certPath);
    PemFile keyFile = new PemFile("keyFile", keyPath);
    chain = certFile.certificates().toArray(X509Certificate[]::new);
    keyCert =
        new PemKeyCertOptions().setCertValue(certFile.content()).setKeyValue(keyFile.content());
    PrivateKey key =
        keyFile.parse(
            this::privateKey,
            keyFile.content().toString().contains("ENCRYPTED")
                ? "it has a passphrase; remove that with openssl pkey"
                : "it holds no key for certFile; give the certificate's RSA or EC key, as PEM");
    if (!fits(key, chain[0])) {
      throw keyFile.fault("it is not the key of the first certificate in certFile");
    }
    checkDates(chain[0]);
  }

  public PemKeyCertOptions keyCert() {
    return keyCert;
  }

  /** Reads {@code caFile}, and checks that peers with the same one would let this node in. */
  public PemTrustOptions mutualTrust(@Nullable String caPath) {
    PemFile caFile = new PemFile("caFile", caPath);
    List<X509Certificate> authorities = caFile.certificates();
    X509TrustManager peer = caFile.parse(() -> trusting(authorities), "the JVM cannot use it");
    try {
      // What TLS 1.3 passes as the type of authentication.
      peer.checkClientTrusted(chain, "UNKNOWN");
      peer.checkServerTrusted(chain, "UNKNOWN");
    } catch (CertificateException e) {
      throw certFile.fault(
          "peers would refuse it; it must come from an authority in caFile, and allow both"
              + " serverAuth and clientAuth: "
              + Text.reason(e.getCause() == null ? e : e.getCause()));
    }
    return new PemTrustOptions().addCertValue(caFile.content());
  }

  /** Vert.x's parser needs no Vert.x for a key that has been read already. */
  private PrivateKey privateKey() throws Exception {
    X509KeyManager keys = (X509KeyManager) keyCert.getKeyManagerFactory(null).getKeyManagers()[0];
    return keys.getPrivateKey(keyCert.loadKeyStore(null).aliases().nextElement());
  }

  private void checkDates(X509Certificate certificate) {
    Instant from = certificate.getNotBefore().toInstant();
    Instant until = certificate.getNotAfter().toInstant();
    if (Instant.now().isAfter(until)) {
      throw certFile.fault("it expired at " + until + "; renew it");
    }
    if (Instant.now().isBefore(from)) {
      throw certFile.fault("it is not valid until " + from + "; check this machine's clock");
    }
  }

  private static X509TrustManager trusting(List<X509Certificate> authorities) throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    for (X509Certificate authority : authorities) {
      store.setCertificateEntry("authority-" + store.size(), authority);
    }
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    return (X509TrustManager) factory.getTrustManagers()[0];
  }

  private static boolean fits(PrivateKey key, X509Certificate certificate) {
    try {
      Signature signature =
          Signature.getInstance(
              key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      return signature.verify(signed);
    } catch (GeneralSecurityException ofAnotherSize) {
      return false;
    }
  }
}
