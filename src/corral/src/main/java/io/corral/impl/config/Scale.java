package io.corral.impl.config;

import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and writes amounts with a unit.
 *
 * @param units from the largest to the smallest
 */
record Scale(String examples, List<Unit> units, long most, String mostInWords) {
  private static final Pattern AMOUNT =
      Pattern.compile("(\\d{1,20}(?:\\.\\d{1,9})?)\\h*([a-zA-Z]*)");

  record Unit(String symbol, long size) {}

  long parse(String name, String text) {
    Matcher amount = AMOUNT.matcher(text);
    if (!amount.matches()) {
      throw refusal(name, text, "write a number and a unit, such as " + examples);
    }
    BigDecimal number = new BigDecimal(amount.group(1));
    String symbol = amount.group(2);
    if (symbol.isEmpty()) {
      if (number.signum() == 0) {
        return 0;
      }
      throw refusal(name, text, "add a unit, such as " + examples);
    }
    for (Unit unit : units) {
      if (unit.symbol.equalsIgnoreCase(symbol)) {
        BigDecimal total = number.multiply(BigDecimal.valueOf(unit.size));
        if (total.compareTo(BigDecimal.valueOf(most)) > 0) {
          throw refusal(name, text, "the most is " + mostInWords);
        }
        return total.longValue();
      }
    }
    List<String> symbols = units.stream().map(Unit::symbol).toList();
    throw refusal(name, text, "the units are " + String.join(", ", symbols));
  }

  String format(long amount) {
    if (amount == 0) {
      return "0";
    }
    Unit unit =
        units.stream()
            .filter(candidate -> amount % candidate.size == 0)
            .findFirst()
            .orElse(units.get(units.size() - 1));
    return BigDecimal.valueOf(amount).divide(BigDecimal.valueOf(unit.size)).toPlainString()
        + unit.symbol;
  }

  private static IllegalArgumentException refusal(String name, String text, String wayOut) {
    return new IllegalArgumentException(name + " is " + Text.quote(text) + "; " + wayOut);
  }
}
