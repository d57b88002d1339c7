actor.tenant: الجهة، عبر البوابة
access.role.application: تطبيق
audit.detail.role.application: تطبيق
access.tokens.role_help: دور التطبيق لتسليم إشعارات Webhook وإدارة نقاط استقبال الجهات، ودور الدعم للاطلاع فقط دون القيم السرية، ودور المدير يتيح كل تعديل.

webhooks.title: إشعارات Webhook
webhooks.lead: يسلّم تطبيقك الإشعار مرة واحدة، فيوقّعه فلج ويرسله بوتيرة نقطة الاستقبال، ويعيد المحاولة على مدى ثلاثة أيام.
webhooks.tabs: صفحات إشعارات Webhook
webhooks.destinations: نقاط الاستقبال
webhooks.destination: نقطة الاستقبال
webhooks.failed_deliveries: الإشعارات المتعثرة
webhooks.networks: الشبكات المسموح بها
webhooks.deliveries: الإشعارات
webhooks.delivery: الإشعار
webhooks.tenant: الجهة
webhooks.own: بيئة التشغيل نفسها
webhooks.status: الحالة
webhooks.pace: وتيرة الإرسال
webhooks.refused: رُفض الطلب

webhooks.state.waiting: قيد الانتظار
webhooks.state.failed: متعثر
webhooks.state.delivered: تم التسليم
webhooks.count.waiting: قيد الانتظار
webhooks.count.failed: المتعثرة
webhooks.count.delivered: المسلَّمة
webhooks.count_help.waiting: تنتظر دورها أو محاولة أخرى
webhooks.count_help.failed: تُحفظ 30 يومًا ويمكن إعادة إرسالها
webhooks.count_help.delivered: تُحفظ مدة أقصاها ثلاثة أيام
webhooks.at.waiting: المحاولة التالية
webhooks.at.failed: وقت التعثر
webhooks.at.delivered: وقت التسليم
webhooks.none.waiting: لا إشعارات قيد الانتظار
webhooks.none.failed: لا إشعارات متعثرة
webhooks.none.delivered: لم يُسلَّم أي إشعار مؤخرًا
webhooks.none_help.waiting: يظهر الإشعار هنا من لحظة استلامه إلى أن يُسلَّم أو يتعثر.
webhooks.none_help.failed: ينتقل الإشعار إلى هنا بعد عشر محاولات، أو حين تردّ نقطة الاستقبال بالرمز 410.
webhooks.none_help.delivered: يبقى الإشعار المسلَّم في القائمة مدة أقصاها ثلاثة أيام، دون محتواه.

webhooks.health.unused: لم تُستخدم بعد
webhooks.health.healthy: سليمة
webhooks.health.slow: بطيئة
webhooks.health.failing: متعثرة
webhooks.health.paused: طلبت مهلة
webhooks.health.disabled: معطّلة

webhooks.cause.refused: ردّت بالرمز {{.Status}}
webhooks.cause.redirected: ردّت بالرمز {{.Status}}، وهو إعادة توجيه لا يتبعها فلج
webhooks.cause.gone: ردّت بالرمز {{.Status}}، أي أنها لم تعد موجودة
webhooks.cause.timed_out: لم يصل رد خلال 15 ثانية
webhooks.cause.unresolved: تعذّر العثور على اسم المضيف
webhooks.cause.unreachable: تعذّر الاتصال
webhooks.cause.certificate_invalid: شهادة TLS غير صالحة
webhooks.cause.address_not_allowed: عنوانها ليس عامًا ولا ضمن شبكة مسموح بها
webhooks.cause.no_mail_server: لم يُحدَّد خادم بريد في FALAJ_SMTP
webhooks.cause.cut_short: تأخر ردها وغيرها ينتظر، فقُطعت المحاولة
webhooks.accepted_with: قُبل بالرمز {{.Status}}
webhooks.not_tried: لم تُجرَ محاولة بعد

webhooks.show: العرض
webhooks.show_all: كل نقاط الاستقبال
webhooks.show_troubled: ما يحتاج إلى متابعة
webhooks.empty: لا نقاط استقبال بعد
webhooks.empty_help: "يصبح الرابط نقطة استقبال عند أول إشعار يُرسل إليه. يمكن تسليم إشعار برمز API له دور التطبيق:"
webhooks.untroubled: لا نقاط استقبال تحتاج إلى متابعة
webhooks.untroubled_help: تظهر نقطة الاستقبال هنا ما دامت محاولاتها تخفق أو لها إشعارات متعثرة.
webhooks.add: إضافة نقطة استقبال
webhooks.field.url: الرابط
webhooks.field.url_help: لا يرى منه غير المديرين سوى اسم المضيف.
webhooks.field.name: الاسم
webhooks.field.name_help: يميّز بين نقاط الاستقبال على المضيف نفسه، لفريق الدعم وللجهة.
webhooks.field.tenant: معرّف الجهة
webhooks.field.tenant_help: يُترك فارغًا إن كانت نقطة الاستقبال لبيئة التشغيل نفسها.
webhooks.field.pace_help: تُوزَّع المحاولات بالتساوي. تُكتب الوتيرة مثل {{.Example}}.
webhooks.field.max_pace: أعلى وتيرة تختارها الجهة
webhooks.field.max_pace_help: تضبط الجهة وتيرتها عبر البوابة دون تجاوز هذا الحد.
webhooks.added: أُضيفت نقطة الاستقبال.
webhooks.secret_title: سر التوقيع الخاص بنقطة الاستقبال {{.Name}}
webhooks.secret_lead: يُسلَّم إلى من يدير نقطة الاستقبال، وتتحقق به أي مكتبة Standard Webhooks من الإشعارات.
webhooks.old_secret: يستمر التوقيع بالسر السابق أيضًا حتى {{.When}}.

webhooks.notice.disabled: نقطة الاستقبال هذه معطّلة. تُرفض الإشعارات الجديدة، ويبقى ما هو قيد الانتظار محفوظًا حتى تفعيلها.
webhooks.notice.gone: ردّت نقطة الاستقبال هذه بالرمز 410 فعُطّلت. تُرفض الإشعارات الجديدة، ويبقى ما هو قيد الانتظار محفوظًا حتى تفعيلها.
webhooks.notice.paused: طلبت نقطة الاستقبال هذه مهلة، فلا يُرسل إليها شيء حتى {{.When}}.
webhooks.notice.failing: أخفقت المحاولة الأخيرة. تُجرى لكل إشعار عشر محاولات على مدى ثلاثة أيام تقريبًا.
webhooks.address: العنوان
webhooks.id: المعرّف
webhooks.last_attempt: آخر محاولة
webhooks.last_delivered: آخر تسليم
webhooks.attempts: المحاولات
webhooks.in_turn: عندما يحين دوره
webhooks.accepted: وقت الاستلام
webhooks.subject: الموضوع
webhooks.payload: المحتوى
webhooks.payload_binary: المحتوى ليس نصًا، ويمكن الحصول عليه عبر API.
webhooks.settings: الإعدادات
webhooks.save: حفظ
webhooks.saved: حُفظت نقطة الاستقبال.
webhooks.enable: تفعيل
webhooks.enabled: فُعّلت نقطة الاستقبال.
webhooks.disable: تعطيل
webhooks.disabled: عُطّلت نقطة الاستقبال.
webhooks.disable_question: تعطيل {{.Name}}؟
webhooks.disable_effect: تُرفض الإشعارات الجديدة، ويبقى ما هو قيد الانتظار محفوظًا حتى تفعيلها.
webhooks.rotate: تدوير السر
webhooks.rotate_question: تدوير سر التوقيع الخاص بنقطة الاستقبال {{.Name}}؟
webhooks.rotate_effect: تُوقَّع الإشعارات بالسر الحالي والسر الجديد معًا مدة يوم.
webhooks.remove: إزالة
webhooks.remove_question: إزالة {{.Name}}؟
webhooks.remove_effect: يُحذف سر توقيعها وكل إشعاراتها، حتى ما هو قيد الانتظار. لا يمكن التراجع عن ذلك.
webhooks.removed: أُزيلت نقطة الاستقبال.
webhooks.replay: إعادة الإرسال
webhooks.replay_all: إعادة إرسال الكل
webhooks.replay_all_question: إعادة إرسال كل الإشعارات المتعثرة إلى {{.Name}}؟
webhooks.replay_effect: يحتفظ كل إشعار بمعرّفه وتُجرى له عشر محاولات جديدة، بوتيرة نقطة الاستقبال.
webhooks.discard: حذف
webhooks.discard_question: حذف هذا الإشعار؟
webhooks.discard_all: حذف الكل
webhooks.discard_all_question: حذف كل الإشعارات المتعثرة الموجهة إلى {{.Name}}؟
webhooks.discard_effect: لن يُرسل ما يُحذف، ولا يمكن التراجع عن ذلك.
webhooks.deliveries_replayed:
  zero: لا إشعارات متعثرة يُعاد إرسالها.
  one: أُعيد إشعار واحد إلى قائمة الانتظار.
  two: أُعيد إشعاران إلى قائمة الانتظار.
  few: أُعيدت {{.Count}} إشعارات إلى قائمة الانتظار.
  many: أُعيد {{.Count}} إشعارًا إلى قائمة الانتظار.
  other: أُعيد {{.Count}} إشعار إلى قائمة الانتظار.
webhooks.deliveries_discarded:
  zero: لا إشعارات متعثرة تُحذف.
  one: حُذف إشعار واحد.
  two: حُذف إشعاران.
  few: حُذفت {{.Count}} إشعارات.
  many: حُذف {{.Count}} إشعارًا.
  other: حُذف {{.Count}} إشعار.

webhooks.networks.empty: لا يُرسل فلج إلا إلى العناوين العامة
webhooks.networks.empty_help: نقاط الاستقبال يحددها العملاء، لذا تُرفض العناوين الخاصة والمحلية. يمكن السماح بشبكة إن كانت فيها نقطة استقبال تخصك.
webhooks.networks.network: الشبكة أو العنوان
webhooks.networks.note: ملاحظة
webhooks.networks.added: تاريخ السماح
webhooks.networks.allow_title: السماح بشبكة
webhooks.networks.allow_lead: ستتمكن نقاط استقبال كل الجهات من الوصول إليها على أي منفذ، لذا يُستحسن الاكتفاء بأضيق نطاق، كعنوان واحد.
webhooks.networks.allow: سماح
webhooks.networks.allowed: تم السماح بالشبكة.
webhooks.networks.withdraw: سحب السماح
webhooks.networks.withdraw_question: سحب السماح بالشبكة {{.Name}}؟
webhooks.networks.withdraw_effect: ستخفق من الآن محاولات الإرسال إلى نقاط الاستقبال الواقعة فيها.
webhooks.networks.withdrawn: سُحب السماح بالشبكة.

audit.destination_added: إضافة نقطة استقبال
audit.destination_changed: تعديل نقطة استقبال
audit.destination_disabled: تعطيل نقطة استقبال
audit.destination_gone: تعطيل نقطة استقبال بعد ردها بالرمز 410
audit.destination_enabled: تفعيل نقطة استقبال
audit.destination_rotated: تدوير سر التوقيع
audit.destination_removed: إزالة نقطة استقبال
audit.deliveries_replayed: إعادة إرسال إشعارات متعثرة
audit.deliveries_discarded: حذف إشعارات متعثرة
audit.network_allowed: السماح بشبكة لإشعارات Webhook
audit.network_withdrawn: سحب السماح بشبكة لإشعارات Webhook
audit.detail.destination_tenant: الجهة
audit.detail.destination_address: العنوان
audit.detail.old_destination_address: العنوان قبل تغيير الرابط
audit.detail.pace: وتيرة الإرسال
audit.detail.old_pace: الوتيرة السابقة
audit.detail.max_pace: أعلى وتيرة تختارها الجهة
audit.detail.delivery: الإشعار
audit.detail.deliveries: عدد الإشعارات
audit.detail.network: الشبكة

error.destination_not_found: نقطة الاستقبال غير موجودة. يُرجى التحقق من معرّفها في قائمة نقاط الاستقبال.
error.destination_exists: هذا الرابط مسجّل لنقطة الاستقبال {{.ID}}. يُرجى استخدامها.
error.destination_url: يُرجى إدخال رابط كامل يبدأ بـ https أو http، دون مسافات، ولا يتجاوز 2,048 حرفًا.
error.destination_mailbox: يُرجى كتابة عنوان بريد واحد فقط بعد mailto.
error.destination_mail_owner: نقاط الاستقبال البريدية لبيئة التشغيل وحدها. يُرجى ترك الجهة فارغة أو إدخال رابط ويب.
error.destination_kind: لا يمكن تحويل نقطة الاستقبال بين البريد والويب. يُرجى إضافة نقطة جديدة.
error.destination_name: "يُرجى كتابة الاسم في سطر واحد. أقصى عدد للأحرف: {{.Max}}."
error.destination_secret: يبدأ سر التوقيع بالبادئة whsec وشرطة سفلية، ويليها من 24 إلى 64 بايت بترميز base64. يمكن تركه فارغًا ليُنشأ سر جديد.
error.destination_unsigned: رسائل البريد لا تُوقَّع، فليس لنقطة الاستقبال هذه سر يُدوَّر.
error.destination_disabled: نقطة الاستقبال {{.ID}} معطّلة، فلم يُقبل الإشعار. يُرجى تفعيلها ثم تسليمه من جديد.
error.destination_required: تُعرض الإشعارات المنتظرة لكل نقطة استقبال على حدة. يُرجى تحديد واحدة.
error.destinations_full: أقصى عدد لنقاط الاستقبال لدى المالك الواحد هو {{.Max}}. يُرجى إزالة ما لم يعد مستخدمًا.
error.destination_tenant_required: يُرجى تحديد الجهة، فنقاط الاستقبال الخاصة ببيئة التشغيل لا يصل إليها إلا رمز بدور المدير.
error.destination_filters: يُرجى تحديد tenant أو troubled، لا كليهما.
error.pace_invalid: تُكتب الوتيرة عددًا ومدة، من {{.Min}} إلى {{.Max}}.
error.max_pace_invalid: يُكتب الحد الأعلى للجهة عددًا ومدة، من {{.Min}} إلى {{.Max}}.
error.pace_above_max: لا يمكن أن تتجاوز الوتيرة {{.Max}}، وهو الحد الأعلى لنقطة الاستقبال هذه.
error.pace_body: يُرجى إرسال كائن JSON فيه حقل واحد هو pace، وقيمته وتيرة بين علامتي تنصيص.
error.pace_too_often: تغيّرت الوتيرة مرات كثيرة. يُرجى إعادة المحاولة بعد المدة المذكورة في Retry-After.
error.cross_site: ورد هذا التعديل من صفحة في موقع آخر، فلم يُنفَّذ.
error.test_key_forbidden: لا يتيح مفتاح الاختبار الاطلاع على إشعارات Webhook أو تعديلها. يُرجى استخدام بيانات اعتماد فعلية.
error.webhooks_unavailable: تعذّر الوصول إلى إعدادات إشعارات Webhook الآن. يُرجى إعادة المحاولة بعد قليل.
error.backlog_full: بلغت الإشعارات غير المسلَّمة لدى نقطة الاستقبال {{.ID}} حدها (العدد {{.Max}}، أو الحجم {{.MiB}} ميبيبايت)، فلم يُقبل هذا الإشعار. يُرجى رفع وتيرتها، أو إعادة إرسال إشعاراتها المتعثرة أو حذفها.
error.delivery_not_found: الإشعار غير موجود. يُحفظ الإشعار المسلَّم مدة أقصاها ثلاثة أيام، والمتعثر 30 يومًا.
error.delivery_not_failed: إعادة الإرسال والحذف للإشعارات المتعثرة وحدها، وهذا الإشعار قيد الانتظار أو تم تسليمه.
error.delivery_target: يُرجى تحديد واحد فقط من url وdestination.
error.delivery_reference: "يُرجى كتابة reference في سطر واحد. أقصى عدد للأحرف: {{.Max}}."
error.delivery_reference_reused: استُخدم هذا المعرّف لمحتوى آخر في الإشعار {{.ID}}. يُرجى إعطاء كل رسالة معرّفًا خاصًا بها.
error.delivery_subject: "يُرجى كتابة الموضوع في سطر واحد. أقصى عدد للأحرف: {{.Max}}."
error.delivery_content_type: يجب أن يكون نوع المحتوى نوع وسائط، مثل application/xml.
error.payload_required: يُرجى تحديد واحد فقط من payload وpayload_base64، على ألا يكون فارغًا.
error.payload_too_large: يتجاوز المحتوى {{.KiB}} كيبيبايت. يُرجى إرسال معرّف تجلب به نقطة الاستقبال البقية.
error.network_invalid: يُرجى كتابة عنوان IP، أو شبكة بصيغة CIDR.
error.network_too_wide: شبكة بهذا الاتساع تتيح لنقاط الاستقبال الوصول إلى كل شيء تقريبًا. يُرجى الاكتفاء بالعناوين اللازمة.
error.network_exists: هذه الشبكة مسموح بها من قبل.
error.network_not_found: هذه الشبكة ليست في القائمة. يُرجى كتابتها كما تظهر فيها.
error.network_note: "يُرجى كتابة الملاحظة في سطر واحد. أقصى عدد للأحرف: {{.Max}}."
error.networks_full: أقصى عدد للشبكات المسموح بها هو {{.Max}}. يُرجى سحب إحداها أو دمج المتجاور منها في شبكة واحدة.
