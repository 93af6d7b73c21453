# frozen_string_literal: true

module Leadscore
  # One chat, read from a hash or from any object with `id`, `messages` and optionally `channel`.
  class Conversation
    attr_reader :id, :channel, :messages

    def initialize(source)
      @id = Values.id(Values.field(source, :id), "a conversation's id")
      @channel = Values.field(source, :channel)&.then { Values.text(_1) }
      # Chat platforms deliver at least once, so an inbox can hold a message twice.
      @messages = Values.field(source, :messages).to_a.map { Message.new(_1) }.uniq(&:id)
    end

    def with_messages(kept) = { 'id' => id, 'channel' => channel, 'messages' => kept.map(&:to_h) }
  end
end
