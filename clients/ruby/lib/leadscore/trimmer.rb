# frozen_string_literal: true

module Leadscore
  # Chooses the messages that fit in a snapshot. It takes them by {Message#rank}, and the newest first within a rank.
  # Once a message has been left out for lack of room, none of a later rank is taken.
  class Trimmer
    MAX_CONVERSATIONS = 10
    MAX_MESSAGES = 50
    MAX_AGE_SECONDS = 90 * Values::SECONDS_PER_DAY
    MAX_CLOCK_SKEW_SECONDS = 300

    # @param free_bytes [Integer] what the rest of the snapshot leaves for the conversations
    def initialize(conversations, captured_at:, free_bytes:)
      @conversations = conversations
      @window = (captured_at - MAX_AGE_SECONDS)..(captured_at + MAX_CLOCK_SKEW_SECONDS)
      @free = { conversations: MAX_CONVERSATIONS, messages: MAX_MESSAGES, chars: Message::MAX_CONTENT_CHARS,
                bytes: free_bytes }
      @kept = {}
    end

    # Returns the snapshot's `conversations`, in the order that they and their messages were given.
    def call
      candidates_by_rank.each do |candidates|
        break unless candidates.map { |conversation, message| keep(conversation, message) }.all?
      end
      # A conversation without messages still counts in `activity.channels`.
      @conversations.each { keep_conversation(_1, bytes: 0) }
      (@conversations & @kept.keys).map { _1.with_messages(_1.messages & @kept[_1]) }
    end

    private

    def candidates_by_rank
      pairs = @conversations.flat_map { [_1].product(_1.messages) }
      pairs.select { |_, message| @window.cover?(message.sent_at) }
           .sort_by.with_index { |(_, message), position| [message.rank, -message.sent_at.to_r, -position] }
           .chunk { |_, message| message.rank }.map(&:last)
    end

    # Returns false if there was no room. The limit on conversations does not count as that, because the chats that
    # are kept can still take their other messages.
    def keep(conversation, message)
      return true if @free[:conversations].zero? && !@kept.key?(conversation)
      return false if @free[:messages].zero?

      cost = { messages: 1, chars: message.content.to_s.size, bytes: bytes(message.to_h) }
      return false unless keep_conversation(conversation, cost)

      @kept[conversation] << message
      true
    end

    # Takes the room for `cost`, and for the conversation itself if it is new. Returns false if they do not fit.
    def keep_conversation(conversation, cost)
      unless @kept.key?(conversation)
        cost = cost.merge(conversations: 1, bytes: cost[:bytes] + bytes(conversation.with_messages([])))
      end
      return false if cost.any? { |limit, amount| amount > @free[limit] }

      cost.each { |limit, amount| @free[limit] -= amount }
      @kept[conversation] ||= []
      true
    end

    # One byte is for the comma.
    def bytes(json) = JSON.generate(json).bytesize + 1
  end
end
