package io.corral.impl.tls;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The file that an option names. No error shows any of its content. */
public final class PemFile {
  private static final int MOST_BYTES = (int) Sizes.MB;
  private static final Pattern CERTIFICATE = Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)");
  private static final String NO_CERTIFICATE =
      "it holds no well-formed certificate; give a PEM file with BEGIN CERTIFICATE";

  private final String option;
  private final String path;
  private final Buffer content;

  /** Reads it, which blocks. */
  public PemFile(String option, @Nullable String path) {
    if (path == null) {
      throw new IllegalArgumentException(option + " is missing; give the path of a PEM file");
    }
    this.option = option;
    this.path = path;
    try (InputStream file = Files.newInputStream(Path.of(path))) {
      content = Buffer.buffer(file.readNBytes(MOST_BYTES + 1));
    } catch (NoSuchFileException e) {
      throw fault("there is no such file");
    } catch (AccessDeniedException e) {
      throw fault("permission to read it is denied");
    } catch (IOException e) {
      throw fault("it cannot be read: " + Text.reason(e));
    }
    if (content.length() > MOST_BYTES) {
      throw fault("it is larger than the limit of " + Sizes.format(MOST_BYTES));
    }
  }

  Buffer content() {
    return content;
  }

  /** At least one, in the file's order. Anything else in it, such as a key, is passed over. */
  public List<X509Certificate> certificates() {
    List<X509Certificate> certificates =
        CERTIFICATE
            .matcher(content.toString())
            .results()
            .map(block -> parse(() -> certificateOf(block.group(1)), NO_CERTIFICATE))
            .toList();
    if (certificates.isEmpty()) {
      throw fault(NO_CERTIFICATE);
    }
    return certificates;
  }

  /** Drops the parser's own message, which may quote a key. */
  <T> T parse(Callable<T> parser, String otherwise) {
    try {
      return parser.call();
    } catch (Exception e) {
      throw fault(otherwise);
    }
  }

  IllegalArgumentException fault(String cause) {
    return new IllegalArgumentException(option + " is " + Text.quote(path) + ", but " + cause);
  }

  private static X509Certificate certificateOf(String base64) throws CertificateException {
    InputStream encoded = new ByteArrayInputStream(Base64.getMimeDecoder().decode(base64));
    return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(encoded);
  }
}
