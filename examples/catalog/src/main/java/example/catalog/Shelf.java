package example.catalog;

import java.util.List;

/** A page of cards. */
public record Shelf(String title, List<Card> cards) {}
