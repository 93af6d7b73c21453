# frozen_string_literal: true

module Leadscore
  # Orders messages by how much a score needs them, for a snapshot that cannot hold them all.
  class Ranking
    # The newest dialogue takes this many of a snapshot's 50 places. The rest go first to the lead's earlier words,
    # which are all that chat rules read.
    DIALOGUE_MESSAGES = 30
    # An answer this short, such as "ok em", means nothing without its question.
    SHORT_ANSWER_WORDS = 4

    def initialize(messages)
      @newest_first = messages.sort_by.with_index { |message, position| [message.sent_at, position] }.reverse
      @chats = @newest_first.group_by(&:conversation)
      @older = @chats.values.flat_map { _1.each_cons(2).to_a }.to_h
      @newer = @older.invert
    end

    # Returns the messages, the most needed first.
    def call
      own = @newest_first.select(&:from_lead?)
      words = own.select(&:text?).first(Trimmer::MAX_MESSAGES)
      own.first(1) | words.first(1) | dialogue(own) | words.flat_map { with_question(_1) } | others
    end

    private

    # A campaign that the lead never answered is no dialogue, and an album of photos is one turn of it.
    def dialogue(own)
      answered = own.map(&:conversation).uniq
      turns = @newest_first.lazy.reject do |message|
        message.sender == 'system' || (message.sender == 'bot' && !answered.include?(message.conversation))
      end
      turns.reject { inside_album?(_1) }.first(DIALOGUE_MESSAGES)
    end

    def inside_album?(message)
      following = @newer[message]
      following&.sender == message.sender && !message.text? && !following.text?
    end

    def with_question(answer)
      return [answer] if answer.content.split.size > SHORT_ANSWER_WORDS

      question = @older[answer]
      question = @older[question] while question && (question.sender == 'system' || !question.text?)
      [answer, question].compact
    end

    def others
      @newest_first.sort_by.with_index do |message, age|
        [message.text? ? 0 : 1, Message::SENDERS.index(message.sender), age]
      end
    end
  end
end
