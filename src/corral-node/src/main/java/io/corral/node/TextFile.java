package io.corral.node;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a file that a user named: UTF-8, or whatever its byte order mark says. */
final class TextFile {
  private TextFile() {}

  /** Throws {@link IllegalArgumentException} with the cause, to which the caller adds the path. */
  static String read(Path path, int mostBytes) {
    try (InputStream file = Files.newInputStream(path)) {
      byte[] bytes = file.readNBytes(mostBytes + 1);
      if (bytes.length > mostBytes) {
        throw new IOException("the file is larger than the limit of " + Sizes.format(mostBytes));
      }
      StringWriter text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString();
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("the file is not UTF-8; save it in that encoding", e);
    } catch (IOException e) {
      throw new IllegalArgumentException(reason(e), e);
    }
  }

  /** Why a file of any kind cannot be read. */
  static String reason(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file";
    }
    return failure instanceof AccessDeniedException
        ? "permission to read it is denied"
        : Text.reason(failure);
  }
}
