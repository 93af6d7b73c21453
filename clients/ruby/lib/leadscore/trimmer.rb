# frozen_string_literal: true

module Leadscore
  # Fits chats into a snapshot. It takes messages in the order of their {Ranking}, and then shortens the longest of
  # them until all fit. It drops one for its size only where a large profile leaves too little room.
  class Trimmer
    MAX_CONVERSATIONS = 10
    MAX_MESSAGES = 50
    MAX_CHARS = 20_000
    MAX_AGE_SECONDS = 90 * Values::SECONDS_PER_DAY
    MAX_CLOCK_SKEW_SECONDS = 300
    # No message is shortened to less than this.
    MIN_CHARS = 200

    # @param free_bytes [Integer] what the rest of the snapshot leaves for the conversations
    def initialize(conversations, captured_at:, free_bytes:)
      @conversations = conversations
      @earliest = captured_at - MAX_AGE_SECONDS
      @free_bytes = free_bytes
    end

    # Returns the snapshot's `conversations`, in the order that they and their messages were given.
    def call
      ranked = Ranking.new(@conversations.flat_map(&:messages).select { _1.sent_at >= @earliest }).call
      # A conversation without messages still counts in `activity.channels`.
      @chats = (ranked.map(&:conversation) | @conversations).first(MAX_CONVERSATIONS)
      @messages = ranked.select { @chats.include?(_1.conversation) }.first(MAX_MESSAGES)
      drop_least_needed until @chats.empty? || fits?(MIN_CHARS)
      render(longest_that_fits)
    end

    private

    def drop_least_needed
      unused = @chats - @messages.map(&:conversation)
      unused.any? ? @chats.delete(unused.last) : @messages.pop
    end

    def longest_that_fits
      return MAX_CHARS if fits?(MAX_CHARS)

      ((MIN_CHARS + 1)..MAX_CHARS).bsearch { !fits?(_1) } - 1
    end

    def fits?(max_chars)
      chats = render(max_chars)
      chats.flat_map { _1['messages'] }.sum { _1['content'].to_s.size } <= MAX_CHARS &&
        JSON.generate(chats).bytesize - '[]'.bytesize <= @free_bytes
    end

    def render(max_chars) = (@conversations & @chats).map { _1.to_h(@messages, max_chars) }
  end
end
