# frozen_string_literal: true

require_relative 'test_helper'

class TrimmerTest < Minitest::Test
  NOW = Time.utc(2026, 9, 30, 8)

  def note(id, sender, age, content = 'xin chào') = { id: id, sender: sender, sent_at: NOW - age, content: content }

  def snapshot(*chats, **options)
    conversations = chats.each_with_index.map { |messages, id| { id: id, messages: messages } }
    JSON.parse(build(captured_at: NOW, conversations: conversations, **options).body)['snapshot']
  end

  def trimmed(...) = snapshot(...)['conversations']

  def sizes(...) = trimmed(...).first['messages'].map { _1['content'].size }

  def kept_ids(*chats) = trimmed(*chats).flat_map { |chat| chat['messages'].map { _1['id'] } }

  def dialogue(count, answer)
    (1..count).map { _1.even? ? note(_1, :lead, 999 - _1, answer) : note(_1, :agent, 999 - _1) }
  end

  def test_the_newest_dialogue_is_whole_and_then_come_the_leads_earlier_words
    earlier = (32..70).step(2).map(&:to_s)
    assert_equal earlier + [*'71'..'100'], kept_ids(dialogue(100, 'chị muốn hỏi thêm về lớp này'))
  end

  def test_a_short_answer_keeps_its_question
    assert_equal [*'51'..'100'], kept_ids(dialogue(100, 'ok em'))
  end

  def test_todays_photo_is_kept_and_an_album_does_not_push_words_out
    words = (1..45).map { note(_1, :lead, 999 - _1) }
    album = (100..160).map { note(_1, :lead, 999 - _1, nil) }
    assert_equal [*'1'..'45', *'156'..'160'], kept_ids(words + album)
  end

  def test_counts_and_times_cover_what_is_left_out
    old = note('old', :lead, 200 * 86_400)
    assert_equal({ 'conversation_count' => 12, 'message_count' => 101, 'lead_message_count' => 51,
                   'agent_message_count' => 50, 'first_lead_message_at' => '2026-03-14T08:00:00.000000Z',
                   'last_lead_message_at' => '2026-09-30T07:45:01.000000Z' },
                 snapshot(dialogue(100, 'ok'), [old], *[[]] * 10)['activity'])
    refute_includes snapshot(dialogue(50, 'ok')), 'activity'
  end

  def test_stated_activity_takes_the_place_of_the_counted
    activity = snapshot(dialogue(2, 'ok'), activity: { message_count: 812, first_lead_message_at: NOW.to_i - 86_400 })
    assert_equal [812, 1, '2026-09-29T08:00:00.000000Z'],
                 activity['activity'].values_at('message_count', 'lead_message_count', 'first_lead_message_at')
  end

  def test_private_and_deleted_messages_are_neither_sent_nor_counted
    chat = [note(1, :lead, 1), note(2, :agent, 1).merge(private: true), note(3, :lead, 1).merge('deleted' => true)]
    assert_equal [%w[1], nil], [kept_ids(chat), snapshot(chat)['activity']]
  end

  def test_the_ends_of_the_window_count
    ages = [(90 * 86_400) + 1, 90 * 86_400, -300, -301]
    assert_equal %w[7776000 -300], kept_ids(ages.map { note(_1, :lead, _1) })
  end

  def test_the_chats_in_which_the_lead_wrote_are_kept
    chats = (1..11).map { [note(_1, :bot, _1)] } << [note('own', :lead, 9000)]
    assert_equal [*'1'..'9', 'own'], kept_ids(*chats)
  end

  def test_characters_are_counted_in_nfc
    content = ('ế' * 10_000).unicode_normalize(:nfd)
    assert_equal [10_000] * 2, sizes((1..2).map { note(_1, :lead, _1, content) })
  end

  def test_long_messages_are_shortened_alike_before_any_is_dropped
    chat = [note(1, :lead, 9, 'học phí'), note(2, :lead, 2, 'a' * 19_999), note(3, :agent, 1, 'a' * 30_000)]
    assert_equal [7, 9996, 9996], sizes(chat)
  end

  def test_a_message_is_cut_between_words
    content = trimmed([note(1, :lead, 1, "#{'a' * 19_996} giáo viên")]).first['messages'].first['content']
    assert_equal 'a' * 19_996, content
  end

  def test_beside_a_large_profile_the_newest_messages_stay
    kept = trimmed(dialogue(50, 'dài ' * 500), lead_profile: { notes: 'x' * 100_000 }).first['messages']
    assert_equal [*'42'..'50'], (kept.map { _1['id'] })
  end

  def test_a_repeated_message_counts_once
    assert_equal %w[1], kept_ids([note(1, :lead, 1), note('1', :lead, 1)])
  end
end
